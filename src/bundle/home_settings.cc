#include "bundle/home_settings.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "bundle/endpoints.h"
#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {

std::optional<std::int64_t> read_warehouse_memory(model::Node& root, model::Report& report) {
  constexpr std::int64_t least_mib = 128;
  constexpr std::int64_t most_mib = 100'000'000;
  const auto mebibytes = model::Fields(report).integer(root.find("warehouse_memory_mib"), least_mib, most_mib);
  return mebibytes ? std::optional<std::int64_t>(*mebibytes * limits::mebibyte) : std::nullopt;
}

std::optional<std::int64_t> warehouse_memory_of(const fs::path& home) {
  bool is_set = false;
  std::optional<std::int64_t> bytes;
  const std::optional<Problem> error = read_rowcall_file(home, [&](model::Node& root, model::Report& report) {
    is_set = !root["warehouse_memory_mib"].is_null();
    bytes = read_warehouse_memory(root, report);
  });
  if (error && is_set && !bytes) throw Error(*error);
  return bytes;
}

std::string read_server_url(model::Node& root, model::Report& report) {
  const model::Node* given = model::Fields(report).text(root.find("server_url"));
  if (given == nullptr) return "";
  std::string url = given->text.substr(0, given->text.find_last_not_of('/') + 1);
  if ((url.starts_with("http://") || url.starts_with("https://")) && consists_of(url, ":/.-_~%[]")) return url;
  report.error(given->name_spot(), "INVALID_VALUE", "'server_url' begins with https: or http:, and has no query");
  return "";
}

std::string server_url_of(const fs::path& home) {
  std::string url;
  read_rowcall_file(home, [&](model::Node& root, model::Report& report) { url = read_server_url(root, report); });
  return url;
}

void check_home_settings(const fs::path& folder, const fs::path& home, model::Report& report) {
  std::error_code missing;
  if (fs::equivalent(rowcall_file(folder), rowcall_file(home), missing)) return;
  read_rowcall_file(folder, [&](const model::Node& root, model::Report& /*of_the_file*/) {
    for (const char* key : {"warehouse_memory_mib", "server_url", "mail", "sign_in"}) {
      if (root[key].is_null()) continue;
      report.add({.code = "HOME_SETTING",
                  .message = fmt::format("'{}' has no effect here", key),
                  .place = root[key].name_spot().place(),
                  .hint = "move it to " + rowcall_file(home).string(),
                  .severity = Severity::warning});
    }
  });
}

}  // namespace rowcall::bundle
