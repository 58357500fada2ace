// Users, groups, service principals, and the grants that a run needed.
#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

using Kind = Principal::Kind;

bool is_for_groups(const Context& context) { return context.options.command.starts_with("groups"); }

Json principal_json(const TeamPtr& team, const Principal& principal) {
  Json json{{"id", principal.id}, {"name", principal.name}, {"admin", Actor{principal.id, team}.is_admin()}};
  if (principal.kind != Kind::group) {
    json.update({{"service", principal.kind == Kind::service}, {"active", principal.is_active}});
    return json;
  }
  std::set<std::string> members;
  for (const PrincipalId id : principal.members) members.insert(team->name_of(id));
  json["members"] = members;
  return json;
}

PrincipalId named(const Context& context) {
  const TeamPtr team = context.service->actor().team;
  const Principal& found = team->existing(context.options.name);
  if ((found.kind == Kind::group) == is_for_groups(context)) return found.id;
  throw UsageError("INVALID_USAGE", fmt::format("'{}' is {} group", found.name, is_for_groups(context) ? "no" : "a"));
}

int change(const Context& context, const std::function<void(Principal&)>& edit) {
  service::Service& service = *context.service;
  const Principal changed = service.principals().change(service.actor(), named(context), edit);
  return answer(context, principal_json(service.actor().team, changed), fmt::format("Changed '{}'", changed.name));
}

}  // namespace

int create_principal(const Context& context) {
  const Options& options = context.options;
  service::Service& service = *context.service;
  const Kind kind = is_for_groups(context) ? Kind::group : options.is_service ? Kind::service : Kind::user;
  const Principal made =
      service.principals().create(service.actor(), {.kind = kind, .name = options.name},
                                  options.is_admin ? std::set{admins_group} : std::set<PrincipalId>{});
  return answer(context, principal_json(service.actor().team, made), fmt::format("Created '{}'", made.name));
}

int delete_principal(const Context& context) {
  const std::string& name = context.options.name;
  context.service->principals().remove(context.service->actor(), named(context));
  return answer(context, {{"name", name}}, fmt::format("Deleted '{}'", name));
}

int set_user_active(const Context& context) {
  return change(context, [&](Principal& user) { user.is_active = context.options.command == "users activate"; });
}

int change_members(const Context& context) {
  const PrincipalId member = context.service->actor().team->existing(context.options.principal).id;
  return change(context, [&](Principal& group) {
    context.options.command == "groups add" ? void(group.members.insert(member)) : void(group.members.erase(member));
  });
}

int list_principals(const Context& context) {
  TeamPtr team;
  context.read([&](const service::Reading& reading) { team = service::stored_team(reading); });
  const bool of_groups = is_for_groups(context);
  std::map<std::string, Json> by_name;
  for (const auto& [id, each] : team->all()) {
    if (!each.is_deleted && (each.kind == Kind::group) == of_groups) by_name[each.name] = principal_json(team, each);
  }
  Json list = Json::array();
  for (const auto& [name, json] : by_name) list.push_back(json);
  if (context.options.json) return answer(context, list, "");
  TextTable table(context.console, {{"name"}, {of_groups ? "members" : "role"}});
  for (const auto& [name, json] : by_name) {
    table.add({name, of_groups
                         ? join(json["members"].get<std::vector<std::string>>(), ", ")
                         : fmt::format("{}{}{}", json["service"] ? "service principal" : "user",
                                       json["admin"] ? ", administrator" : "", json["active"] ? "" : ", not active")});
  }
  table.finish();
  return exit_success;
}

int show_needed_grants(const Context& context) {
  const Options& options = context.options;
  std::vector<std::string> lines;
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, options.run_id);
    const std::string identity = service::stored_team(reading)->name_of(run.request.identity);
    lines = service::grants_needed(reading, run.id, options.principal.empty() ? identity : options.principal);
    if (!engine::succeeded(run.state.state))
      context.console.note("note: the run has not succeeded, and what it did not get to may need more");
  });
  return answer(context, lines, lines.empty() ? "-- The run needed no grant." : join(lines, "\n"));
}

}  // namespace rowcall::cli
