#include "sql/grants.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/address.h"
#include "base/text.h"
#include "sql/quoting.h"

namespace rowcall::sql {
namespace {

// Where each privilege can be granted, by the first letters of: the metastore, ANY FILE, an external location, a
// connection (as `k`), a catalog, a schema, a table, a volume and a function. Some concern what Rowcall lacks, and are
// only kept.
constexpr auto places = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ALL PRIVILEGES", "aekcstvf"},
    {"APPLY TAG", "cstvf"},
    {"BROWSE", "ec"},
    {"CREATE CATALOG", "m"},
    {"CREATE CONNECTION", "m"},
    {"CREATE EXTERNAL LOCATION", "m"},
    {"CREATE EXTERNAL TABLE", "e"},
    {"CREATE EXTERNAL VOLUME", "e"},
    {"CREATE FOREIGN CATALOG", "k"},
    {"CREATE FUNCTION", "cs"},
    {"CREATE MANAGED STORAGE", "e"},
    {"CREATE MATERIALIZED VIEW", "cs"},
    {"CREATE MODEL", "cs"},
    {"CREATE SCHEMA", "c"},
    {"CREATE TABLE", "cs"},
    {"CREATE VOLUME", "cs"},
    {"EXECUTE", "csf"},
    {"EXTERNAL USE SCHEMA", "cs"},
    {"MANAGE", "ekcstvf"},
    {"MODIFY", "acst"},
    {"READ FILES", "e"},
    {"READ VOLUME", "csv"},
    {"REFRESH", "cst"},
    {"SELECT", "acst"},
    {"USE CATALOG", "c"},
    {"USE CONNECTION", "k"},
    {"USE SCHEMA", "cs"},
    {"WRITE FILES", "e"},
    {"WRITE VOLUME", "csv"},
});

// What a new workspace gives everyone.
const Security& default_security(const Path& securable) {
  const auto to_everyone = [](std::string_view privileges) {
    Security security;
    for (const std::string& each : split(privileges, ',')) security.grants.emplace(users_group, each);
    return security;
  };
  static const std::map<Path, Security> defaults{
      {{"main"}, to_everyone("USE CATALOG")},
      {{"workspace"}, to_everyone("USE CATALOG")},
      {{"workspace", "default"},
       to_everyone("USE SCHEMA,CREATE TABLE,CREATE VOLUME,CREATE FUNCTION,CREATE MATERIALIZED VIEW")},
      {{"samples"}, to_everyone("USE CATALOG,USE SCHEMA,SELECT")},
      {{"system"}, to_everyone("USE CATALOG,USE SCHEMA,SELECT")}};
  static const Security none;
  const auto found = defaults.find(securable);
  return found == defaults.end() ? none : found->second;
}

// It lasts while the catalog stays as it is.
const Security& stored_security(const Objects& catalog, const Path& securable) {
  const ObjectPtr stored = catalog.find(security_path(securable));
  return stored ? *stored->security : default_security(securable);
}

bool is_in_catalog(const Path& securable) { return !securable[0].starts_with('/'); }

Path shown_path(Path securable) {
  if (!is_in_catalog(securable)) securable.erase(securable.begin());
  if (securable.size() == 4) securable.erase(securable.begin() + 2);
  return securable;
}

}  // namespace

Path security_path(const Path& securable) {
  Path path{security_folder};
  path.insert(path.end(), securable.begin(), securable.end());
  return path;
}

Security security_of(const Objects& catalog, const Path& securable) { return stored_security(catalog, securable); }

std::vector<Path> lineage_of(const Path& securable) {
  std::vector<Path> all;
  if (is_in_catalog(securable) && securable.size() > 1) all.push_back({securable[0]});
  if (is_in_catalog(securable) && securable.size() > 2) all.push_back({securable[0], securable[1]});
  all.push_back(securable);
  return all;
}

std::string_view securable_type(const Path& securable) {
  if (securable == metastore_path) return "METASTORE";
  if (securable == any_file_path) return "ANY FILE";
  if (securable[0] == locations_folder) return "EXTERNAL LOCATION";
  if (securable[0] == connections_folder) return "CONNECTION";
  if (securable.size() == 4) return securable[2] == namespace_of(ObjectKind::function) ? "FUNCTION" : "VOLUME";
  return securable.size() == 1 ? "CATALOG" : securable.size() == 2 ? "SCHEMA" : "TABLE";
}

std::string securable_name(const Path& securable) { return join(shown_path(securable), "."); }

std::string securable_sql(const Path& securable) {
  const Path name = shown_path(securable);
  return std::string(securable_type(securable)) + (name.empty() ? "" : " " + quoted_name(name));
}

bool is_applicable(std::string_view privilege, const Path& securable) {
  const std::string type = to_lower(securable_type(securable));
  const auto* found = std::ranges::find(places, privilege, &decltype(places)::value_type::first);
  return found != places.end() && found->second.find(type == "connection" ? 'k' : type[0]) != std::string_view::npos;
}

bool is_in_all_privileges(std::string_view privilege) {
  return privilege != "MANAGE" && privilege != "EXTERNAL USE SCHEMA";
}

std::vector<Requirement> way_to(const Path& securable) {
  std::vector<Path> above = lineage_of(securable);
  above.pop_back();
  return mapped(above,
                [](const Path& each) { return Requirement{each.size() == 1 ? "USE CATALOG" : "USE SCHEMA", each}; });
}

Need need_of(const Requirement& wanted) {
  if (wanted.privilege == Need::admin) return {std::string(Need::admin), wanted.securable[0]};
  return {std::string(wanted.privilege), securable_sql(wanted.securable)};
}

bool holds(const Objects& catalog, const Actor& actor, const Requirement& wanted) {
  if (actor.is_admin()) return true;
  const std::string_view privilege = wanted.privilege;
  if (privilege == Need::admin) return false;
  // Whoever manages a catalog or schema must be able to reach what is in it.
  const bool managing_will_do = privilege == "MANAGE" || privilege == "USE CATALOG" || privilege == "USE SCHEMA";
  const auto gives_it = [&](const std::string& granted) {
    return granted == privilege || (granted == "MANAGE" && managing_will_do) ||
           (granted == "ALL PRIVILEGES" && is_in_all_privileges(privilege));
  };
  return std::ranges::any_of(lineage_of(wanted.securable), [&](const Path& each) {
    const Security& security = stored_security(catalog, each);
    if (actor.is(security.owner) && (managing_will_do || each == wanted.securable)) return true;
    return std::ranges::any_of(security.grants,
                               [&](const auto& grant) { return actor.is(grant.first) && gives_it(grant.second); });
  });
}

bool is_allowed(const Objects& catalog, const Actor& actor, const Requirement& wanted) {
  return holds(catalog, actor, wanted) &&
         std::ranges::all_of(way_to(wanted.securable), [&](const auto& each) { return holds(catalog, actor, each); });
}

bool is_visible(const Objects& catalog, const Actor& actor, const Object& object) {
  if (actor.is_admin()) return true;
  const Path& path = object.path;
  if (is_in_catalog(path) && holds(catalog, actor, {"BROWSE", {path[0]}})) return true;
  const std::string_view type = securable_type(path);
  const std::string_view usual = type == "CATALOG"    ? "USE CATALOG"
                                 : type == "SCHEMA"   ? "USE SCHEMA"
                                 : type == "TABLE"    ? "SELECT"
                                 : type == "VOLUME"   ? "READ VOLUME"
                                 : type == "FUNCTION" ? "EXECUTE"
                                                      : "USE CONNECTION";
  return is_allowed(catalog, actor, {usual, path}) || is_allowed(catalog, actor, {"MANAGE", path});
}

std::string lack_of(const Requirement& wanted) {
  if (wanted.privilege == Need::admin)
    return fmt::format("is no administrator, and so may not {}.", wanted.securable[0]);
  const std::string_view type = securable_type(wanted.securable);
  const std::string name = securable_name(wanted.securable);
  if (name.empty()) return fmt::format("does not have {} on {}.", wanted.privilege, type);
  return fmt::format("does not have {} on {}{} '{}'.", wanted.privilege, type[0], to_lower(type.substr(1)), name);
}

}  // namespace rowcall::sql
