#pragma once

#include <cstdint>
#include <optional>

#include "base/files.h"
#include "model/report.h"

// The settings that only the home's rowcall.yml can have.
namespace rowcall::bundle {

// In bytes. `root` is a whole file.
std::optional<std::int64_t> read_warehouse_memory(model::Node& root, model::Report& report);
// Throws Error if it is set and wrong.
std::optional<std::int64_t> warehouse_memory_of(const fs::path& home);

// Where people reach the server, with no slash at its end. Empty if it is not set.
std::string read_server_url(model::Node& root, model::Report& report);
// Also empty if it is wrong.
std::string server_url_of(const fs::path& home);

// Warns of those that the file of another folder has.
void check_home_settings(const fs::path& folder, const fs::path& home, model::Report& report);

}  // namespace rowcall::bundle
