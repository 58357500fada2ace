#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "model/cluster.h"
#include "model/report.h"

// The OpenID Connect provider that the home's rowcall.yml names.
namespace rowcall::bundle {

struct SignInProvider {
  std::string issuer;
  std::string client_id;
  std::optional<model::Cluster::Secret> client_secret;
  std::string user_claim;
};

// With TLS, or on loopback.
bool is_private_url(std::string_view url);

// `root` is a whole file.
std::optional<SignInProvider> read_sign_in_provider(model::Node& root, model::Report& report);
// Throws Error if the file cannot be parsed, or names one wrongly.
std::optional<SignInProvider> sign_in_provider_of(const fs::path& home);

}  // namespace rowcall::bundle
