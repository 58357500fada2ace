// Unity Catalog's grants. Each route runs SQL as its caller, so the two cannot differ in what they allow.
#include <algorithm>

#include <fmt/format.h>

#include "api/caller_sql.h"
#include "sql/quoting.h"

namespace rowcall::api {
namespace {

std::string type_of(const Call& call) { return to_upper(call.path.at("type")); }

// As it follows ON.
std::string securable_of(const Call& call) {
  static const std::map<std::string, std::size_t> parts{{"CATALOG", 1}, {"CONNECTION", 1}, {"SCHEMA", 2},
                                                        {"TABLE", 3},   {"VOLUME", 3},     {"FUNCTION", 3}};
  std::string type = type_of(call);
  if (type == "METASTORE") return type;  // There is one, by any name.
  if (!parts.contains(type)) throw not_implemented(fmt::format("grants on the type '{}'", call.path.at("type")));
  const sql::Path path = split(call.path.at("name"), '.');
  if (path.size() != parts.at(type)) {
    throw invalid(fmt::format("a {}'s full name has {}, unlike '{}'", to_lower(type),
                              counted(std::int64_t(parts.at(type)), "part"), call.path.at("name")));
  }
  return fmt::format("{} {}", type, sql::quoted_name(path));
}

std::string quoted_principal(const Call& call, const Input& name) {
  call.actor.team->existing(name.text());
  return sql::quoted_name({name.text()});
}

Json assignments_json(const Call& call, bool with_inherited) {
  const Input asked = call.input["principal"];
  const std::string statement =
      fmt::format("SHOW GRANTS {} ON {}", asked ? quoted_principal(call, asked) : "", securable_of(call));
  std::map<std::string, Json> held;
  for (const std::string& text : run_as_caller(call, statement).rows) {
    const Json row = parse_json(text);
    const std::string source = row.at("ObjectType");
    const bool is_inherited =
        source != type_of(call) && (source == "METASTORE" || source == "CATALOG" || source == "SCHEMA");
    if (is_inherited && !with_inherited) continue;
    const std::string privilege = join(split(row.at("ActionType").get<std::string>(), ' '), "_");
    Json item = with_inherited ? Json{{"privilege", privilege}} : Json(privilege);
    if (is_inherited) item.update({{"inherited_from_type", source}, {"inherited_from_name", row.at("ObjectKey")}});
    held[row.at("Principal").get<std::string>()].push_back(std::move(item));
  }
  Json list = Json::array();
  for (auto& [principal, privileges] : held)
    list.push_back({{"principal", principal}, {"privileges", std::move(privileges)}});
  return {{"privilege_assignments", std::move(list)}};
}

// As SQL spells them.
std::string privileges_of(const Input& list) {
  std::vector<std::string> privileges;
  for (const Input& each : list.elements()) {
    const std::string name = to_upper(each.text());
    if (name.empty() || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string::npos)
      throw each.refuse("must be a privilege, such as USE_SCHEMA");
    privileges.push_back(join(split(name, '_'), " "));
  }
  return join(privileges, ", ");
}

Response show_grants(const Call& call) { return assignments_json(call, false); }

Response show_effective_grants(const Call& call) { return assignments_json(call, true); }

// Removal comes first: a bundle sets a principal's grants by removing ALL_PRIVILEGES and adding those that it wants.
Response change_grants(const Call& call) {
  const std::string securable = securable_of(call);
  std::string removals;
  std::string additions;
  for (const Input& change : call.input["changes"].elements()) {
    const std::string principal = quoted_principal(call, change["principal"]);
    if (const std::string removed = privileges_of(change["remove"]); !removed.empty())
      removals += fmt::format("REVOKE {} ON {} FROM {};\n", removed, securable, principal);
    if (const std::string added = privileges_of(change["add"]); !added.empty())
      additions += fmt::format("GRANT {} ON {} TO {};\n", added, securable, principal);
  }
  if (!removals.empty() || !additions.empty()) run_as_caller(call, removals + additions);
  return show_grants(call);
}

}  // namespace

Routes grant_routes() {
  const std::string prefix = "/api/2.1/unity-catalog";
  return {{"GET", prefix + "/permissions/{type}/{name}", Access::read, show_grants},
          {"PATCH", prefix + "/permissions/{type}/{name}", Access::full, change_grants},
          {"GET", prefix + "/effective-permissions/{type}/{name}", Access::read, show_effective_grants}};
}

}  // namespace rowcall::api
