// Saved queries.
#include <algorithm>
#include <array>
#include <chrono>

#include <fmt/chrono.h>

#include "api/routes.h"

namespace rowcall::api {
namespace {

// What is kept besides the name and the text.
constexpr std::array text_details{"description", "warehouse_id", "catalog", "schema", "parent_path", "run_as_mode"};
constexpr std::array list_details{"tags", "parameters"};

std::string iso_time(Millis time) {
  return fmt::format("{:%FT%T}Z", std::chrono::sys_time<std::chrono::milliseconds>(std::chrono::milliseconds(time)));
}

Json query_json(const Call& call, const service::QueryRecord& query) {
  // The details name both people, unless the query was saved by a command.
  Json json{{"id", query.id},
            {"display_name", query.name},
            {"query_text", query.text},
            {"lifecycle_state", query.is_trashed ? "TRASHED" : "ACTIVE"},
            {"owner_user_name", call.name_of(home_owner)},
            {"last_modifier_user_name", call.name_of(home_owner)},
            {"create_time", iso_time(query.create_time)},
            {"update_time", iso_time(query.update_time)}};
  json.update(parse_json(query.details));
  return json;
}

Refusal no_such_query(const Call& call) { return not_found(fmt::format("there is no query '{}'", call.path.at("id"))); }

void set_field(service::QueryRecord& query, Json& details, const std::string& name, const Input& value) {
  if (name == "display_name") {
    query.name = value.text_or("New query");
    if (trim(query.name).empty()) throw value.refuse("is empty");
  } else if (name == "query_text") {
    query.text = value.text_or("");
  } else if (std::ranges::count(text_details, name) > 0) {
    details[name] = value.text_or("");
  } else if (std::ranges::count(list_details, name) > 0) {
    value.elements();
    details[name] = raw_json(to_json(value.node()));
  } else if (name == "apply_auto_limit") {
    details[name] = value.flag();
  } else {
    throw invalid(fmt::format("'update_mask' names '{}', which is no field of a query that can be set", name));
  }
  if (!value) details.erase(name);
}

Response save(const Call& call, const std::string& mask) {
  std::vector<std::string> names = split(mask, ',');
  if (mask == "*") {
    names = {"display_name", "query_text", "apply_auto_limit"};
    names.insert(names.end(), text_details.begin(), text_details.end());
    names.insert(names.end(), list_details.begin(), list_details.end());
  }
  const auto id = call.path.contains("id") ? std::optional(call.path.at("id")) : std::nullopt;
  const auto edit = [&](service::QueryRecord& query) {
    if (query.is_trashed) throw not_found(fmt::format("the query '{}' has been deleted", query.name));
    Json details = parse_json(query.details);
    for (const std::string& name : names)
      set_field(query, details, std::string(trim(name)), call.input["query"][trim(name)]);
    if (!id) details["owner_user_name"] = call.actor.name();
    details["last_modifier_user_name"] = call.actor.name();
    query.details = to_text(details);
  };
  const auto on_name_taken = [&](const std::string& name) {
    if (!call.input["auto_resolve_display_name"].flag(true))
      throw Refusal(409, "RESOURCE_ALREADY_EXISTS", fmt::format("there is a query '{}' already", name));
  };
  const auto query = call.site.service.queries().save(id, edit, on_name_taken);
  if (!query) throw no_such_query(call);
  if (!id) call.site.service.permissions().claim(call.actor, service::query_object(query->id));
  call.audit("query.change", "query " + query->id, id ? "changed" : "made");
  return query_json(call, *query);
}

Response create_query(const Call& call) { return save(call, "*"); }

Response update_query(const Call& call) { return save(call, call.input["update_mask"].text()); }

Response get_query(const Call& call) {
  std::optional<service::QueryRecord> query;
  call.site.readers.read(
      [&](const service::Reading& reading) { query = service::find_query(reading, call.path.at("id")); });
  if (!query) throw no_such_query(call);
  return query_json(call, *query);
}

Response list_queries(const Call& call) {
  const KeyedPage page(call.input, call.input["page_size"].maybe_integer(1, 1000).value_or(100));
  std::vector<std::pair<std::string, Json>> queries;
  call.site.readers.read([&](const service::Reading& reading) {
    for (std::string after = page.after; std::ssize(queries) <= page.size;) {
      const std::vector<service::QueryRecord> batch = service::find_queries(reading, after, page.size + 1);
      if (batch.empty()) return;
      for (const service::QueryRecord& query : batch) {
        if (service::level_of(reading, call.actor, service::query_object(query.id)) >= service::Permission::view)
          queries.emplace_back(query.name, query_json(call, query));
      }
      after = batch.back().name;
    }
  });
  return page.with("results", std::move(queries));
}

Response trash_query(const Call& call) {
  if (!call.site.service.queries().trash(call.path.at("id"))) throw no_such_query(call);
  call.audit("query.change", "query " + call.path.at("id"), "trashed");
  return done();
}

}  // namespace

Routes query_routes() {
  return {{"POST", "/api/2.0/sql/queries", Access::full, create_query},
          {"GET", "/api/2.0/sql/queries", Access::read, list_queries},
          {"GET", "/api/2.0/sql/queries/{id}", Access::read, get_query},
          {"PATCH", "/api/2.0/sql/queries/{id}", Access::full, update_query},
          {"DELETE", "/api/2.0/sql/queries/{id}", Access::full, trash_query}};
}

}  // namespace rowcall::api
