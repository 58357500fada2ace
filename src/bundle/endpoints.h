#pragma once

#include <optional>
#include <string>

#include "model/cluster.h"
#include "model/report.h"

// How rowcall.yml names a server, and the secret for it.
namespace rowcall::bundle {

// Whether it has only letters, digits and those signs, and is not empty.
bool consists_of(std::string_view text, std::string_view signs);
// As host:port, from host[:port].
std::optional<std::string> host_and_port(std::string_view address, std::int64_t usual_port);
// Of host:port.
bool is_loopback(std::string_view endpoint);
std::optional<model::Cluster::Secret> read_secret(const model::Node& given, model::Report& report);

}  // namespace rowcall::bundle
