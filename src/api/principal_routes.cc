// Users, groups and service principals, by SCIM. Attributes that mean nothing here, such as entitlements, are ignored.
#include <algorithm>

#include <fmt/format.h>

#include "api/routes.h"
#include "api/scim.h"

namespace rowcall::api {
namespace {

using Kind = Principal::Kind;
using Ids = std::set<PrincipalId>;

// A principal as a request would have it.
struct Draft {
  Principal principal;
  Ids groups;
};

const Principal& existing(const Call& call, Kind kind) {
  const std::string& id = call.path.at("id");
  const Principal* found = call.actor.team->find(parse_integer(id).value_or(0));
  if (found != nullptr && found->kind == kind) return *found;
  const char* noun = kind == Kind::user ? "user" : kind == Kind::group ? "group" : "service principal";
  throw not_found(fmt::format("there is no {} with the id '{}'", noun, first_characters(id, 100)));
}

// The team has changed since the call began.
Json current_json(const Call& call, PrincipalId id) {
  const TeamPtr team = call.site.service.actor().team;
  return principal_json(*team, team->all().at(id));
}

// Databricks also writes a single value as [{"value": ...}].
Input single(const Input& value) {
  return value.node().is_list() && value.node().children.size() == 1 ? value.elements().front()["value"] : value;
}

void change_ids(const Team& team, Ids& ids, const std::string& operation, const Input& value) {
  if (operation == "replace" || (operation == "remove" && !value)) ids.clear();
  for (const Input& reference : value.elements()) {
    const PrincipalId id = reference["value"].integer();
    if (operation == "remove") {
      ids.erase(id);
    } else if (team.find(id) != nullptr) {
      ids.insert(id);
    } else {
      throw not_found(fmt::format("there is no principal with the id {}", id));
    }
  }
}

// For a path such as members[value eq "7"].
void remove_matching(Ids& ids, std::string_view filter) {
  if (!filter.starts_with("value ") || !filter.ends_with(']'))
    throw invalid(R"(a path chooses a member or a group as in members[value eq "ID"])");
  const ScimFilter chosen(fmt::format("id{}", filter.substr(5, filter.size() - 6)));
  std::erase_if(ids, [&](PrincipalId id) { return chosen.matches({{"id", std::to_string(id)}}); });
}

void change_attribute(const Team& team, Draft& draft, const std::string& operation, const std::string& path,
                      const Input& value) {
  Principal& principal = draft.principal;
  const std::size_t bracket = path.find('[');
  const std::string attribute = to_lower(path.substr(0, bracket));
  if (attribute == "groups" || (attribute == "members" && principal.kind == Kind::group)) {
    Ids& ids = attribute == "groups" ? draft.groups : principal.members;
    if (bracket == std::string::npos) return change_ids(team, ids, operation, value);
    if (operation != "remove") throw invalid("only 'remove' takes a path with a filter");
    remove_matching(ids, std::string_view(path).substr(bracket + 1));
  } else if (attribute == to_lower(name_attribute(principal.kind))) {
    const std::string name = single(value).text();
    if (principal.id == 0) principal.name = name;
    if (!equals_ignoring_case(name, principal.name)) throw not_implemented("renaming a principal");
  } else if (attribute == "displayname") {
    principal.display_name = operation == "remove" ? "" : single(value).text();
  } else if (attribute == "active" && principal.kind != Kind::group) {
    principal.is_active = single(value).flag(principal.is_active);
  }
}

void change_attributes(const Team& team, Draft& draft, const std::string& operation, const Input& values) {
  for (const std::string& name : values.object().keys()) {
    if (values[name]) change_attribute(team, draft, operation, name, values[name]);
  }
}

void edit_draft(const Call& call, Draft& draft) {
  const Team& team = *call.actor.team;
  if (call.request.method != "PATCH") {
    draft.principal.members.clear();  // The SDK leaves out an empty list.
    return change_attributes(team, draft, "replace", call.input);
  }
  if (!call.input["Operations"]) throw call.input["Operations"].refuse("is missing");
  for (const Input& each : call.input["Operations"].elements()) {
    const std::string operation = to_lower(each["op"].text());
    if (operation != "add" && operation != "remove" && operation != "replace")
      throw each["op"].refuse("must be add, remove or replace");
    if (each["path"]) {
      change_attribute(team, draft, operation, each["path"].text(), each["value"]);
    } else {
      change_attributes(team, draft, operation, each["value"]);
    }
  }
}

Draft checked_draft(const Call& call, Draft draft) {
  edit_draft(call, draft);
  draft.groups.erase(users_group);  // Nobody joins or leaves it.
  for (const PrincipalId id : draft.groups) {
    if (call.actor.team->all().at(id).kind != Kind::group)
      throw invalid(fmt::format("'{}' is not a group", call.name_of(id)));
  }
  return draft;
}

template <Kind kind>
Response list(const Call& call) {
  const ScimFilter filter(call.input["filter"].text_or(""));
  const std::int64_t start = std::max<std::int64_t>(call.input["startIndex"].maybe_integer().value_or(1), 1);
  const std::int64_t count = call.input["count"].maybe_integer().value_or(10'000);
  const Team& team = *call.actor.team;
  std::multimap<std::string, Json> found;
  for (const auto& [id, each] : team.all()) {
    if (each.is_deleted || each.kind != kind) continue;
    if (Json json = principal_json(team, each); filter.matches(json))
      found.emplace(to_lower(each.name), std::move(json));
  }
  Json page = Json::array();
  std::int64_t index = 0;
  for (auto& [name, json] : found) {
    if (++index >= start && std::ssize(page) < count) page.push_back(std::move(json));
  }
  return Json{{"schemas", Json::array({"urn:ietf:params:scim:api:messages:2.0:ListResponse"})},
              {"totalResults", found.size()},
              {"startIndex", start},
              {"itemsPerPage", page.size()},
              {"Resources", std::move(page)}};
}

template <Kind kind>
Response get(const Call& call) {
  return principal_json(*call.actor.team, existing(call, kind));
}

template <Kind kind>
Response create(const Call& call) {
  if (kind != Kind::service) call.input[name_attribute(kind)].text();
  const Draft draft = checked_draft(call, {{.kind = kind}});
  return current_json(call, call.site.service.principals().create(call.actor, draft.principal, draft.groups).id);
}

template <Kind kind>
Response change(const Call& call) {
  const Principal& old = existing(call, kind);
  Ids old_groups = groups_of(*call.actor.team, old.id);
  old_groups.erase(users_group);
  const Draft draft = checked_draft(call, {old, old_groups});
  service::Principals principals = call.site.service.principals();
  const Principal& wanted = draft.principal;
  if (wanted.display_name != old.display_name || wanted.is_active != old.is_active || wanted.members != old.members) {
    // Once more inside the transaction, so that two requests which each add a member both count.
    principals.change(call.actor, old.id, [&](Principal& current) {
      Draft again{current};
      edit_draft(call, again);
      current = again.principal;
    });
  }
  for (const PrincipalId id : draft.groups) {
    if (!old_groups.contains(id))
      principals.change(call.actor, id, [&](Principal& group) { group.members.insert(old.id); });
  }
  for (const PrincipalId id : old_groups) {
    if (!draft.groups.contains(id))
      principals.change(call.actor, id, [&](Principal& group) { group.members.erase(old.id); });
  }
  return current_json(call, old.id);
}

template <Kind kind>
Response remove(const Call& call) {
  call.site.service.principals().remove(call.actor, existing(call, kind).id);
  return done();
}

template <Kind kind>
void add_routes(Routes& routes, const std::string& name) {
  const std::string all = "/api/2.0/preview/scim/v2/" + name;
  const std::string one = all + "/{id}";
  routes.insert(routes.end(), {{"GET", all, Access::read, list<kind>},
                               {"POST", all, Access::full, create<kind>},
                               {"GET", one, Access::read, get<kind>},
                               {"PUT", one, Access::full, change<kind>},
                               {"PATCH", one, Access::full, change<kind>},
                               {"DELETE", one, Access::full, remove<kind>}});
}

}  // namespace

Routes principal_routes() {
  Routes routes;
  add_routes<Kind::user>(routes, "Users");
  add_routes<Kind::group>(routes, "Groups");
  add_routes<Kind::service>(routes, "ServicePrincipals");
  return routes;
}

}  // namespace rowcall::api
