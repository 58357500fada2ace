#include "base/address.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/confined_folder.h"
#include "base/text.h"

namespace rowcall {
namespace {

// Each with the one that stands for it in keys.
const TextMap& cloud_schemes() {
  static const TextMap schemes{{"abfs", "abfss"}, {"abfss", "abfss"}, {"wasb", "wasbs"}, {"wasbs", "wasbs"},
                               {"s3", "s3"},      {"s3a", "s3"},      {"s3n", "s3"},     {"gs", "gs"}};
  return schemes;
}

bool consists_of(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || signs.find(each) != std::string_view::npos;
  });
}

// Takes what follows the colon.
Address parse_cloud(std::string scheme, std::string_view rest) {
  const bool is_azure = scheme.starts_with("abfs") || scheme.starts_with("wasb");
  const std::size_t end = std::min(rest.find('/', 2), rest.size());
  std::string_view store = rest.starts_with("//") ? rest.substr(2, end - 2) : "";
  if (!is_azure) store.remove_prefix(store.rfind('@') + 1);  // s3a://KEY:SECRET@bucket
  const std::size_t at = store.find('@');
  const bool is_valid = is_azure ? at != std::string_view::npos && consists_of(store.substr(0, at), "-_$") &&
                                       consists_of(store.substr(at + 1), "-.")
                                 : consists_of(store, "-._");
  if (!is_valid) {
    throw UsageError("INVALID_PATH", fmt::format("an address in {0} begins with {0}://{1}", scheme,
                                                 is_azure ? "CONTAINER@HOST" : "BUCKET"));
  }
  return {std::move(scheme), to_lower(store), ConfinedFolder::parse(rest.substr(end))};
}

}  // namespace

Address Address::parse(std::string_view written) {
  if (written.starts_with('/')) return {"dbfs", "", ConfinedFolder::parse(written)};
  const std::size_t colon = written.find(":/");
  const std::string_view given = colon == std::string_view::npos ? "" : written.substr(0, colon);
  const std::string scheme = consists_of(given, "+-.") ? to_lower(given) : "";
  if (scheme == "dbfs") return {scheme, "", ConfinedFolder::parse(written.substr(colon + 1))};
  if (is_cloud_scheme(scheme)) return parse_cloud(scheme, written.substr(colon + 1));
  if (scheme.empty() || scheme == "file") {
    throw UsageError(
        "INVALID_PATH",
        fmt::format("'{}' is not in a volume, DBFS or cloud storage", printable(first_characters(written, 200))), {},
        "to reach a folder of this machine, map a volume or a location to it in rowcall.yml");
  }
  throw UsageError("UNSUPPORTED_FEATURE",
                   fmt::format("Rowcall does not support addresses in {}", first_characters(scheme, 40)), {},
                   "it knows abfss, abfs, wasbs, wasb, s3, s3a, s3n, gs and dbfs");
}

bool Address::is_cloud_scheme(std::string_view scheme) { return cloud_schemes().contains(scheme); }

std::string Address::shown() const {
  if (is_dbfs()) return "dbfs:/" + path.native();
  return fmt::format("{}://{}{}{}", scheme, store, path.empty() ? "" : "/", path.native());
}

std::string Address::key() const {
  const std::string start = is_dbfs() ? "dbfs:/" : fmt::format("{}://{}/", cloud_schemes().at(scheme), store);
  return path.empty() ? start : start + path.native() + '/';
}

}  // namespace rowcall
