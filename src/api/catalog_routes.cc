// Unity Catalog's catalogs, schemas, tables and volumes.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "api/caller_sql.h"
#include "api/column_types.h"
#include "api/routes.h"
#include "base/passwords.h"
#include "sql/quoting.h"

namespace rowcall::api {
namespace {

// A level is the number of parts in a full name.
constexpr std::array nouns{"", "catalog", "schema", "table"};
constexpr std::array parent_fields{"catalog_name", "schema_name"};

Json object_json(const Call& call, const sql::Object& object) {
  const sql::Path path = public_path(object);
  const PrincipalId owner = call.site.service.warehouse().security_of(object.path).owner;
  Json json{{"name", path.back()}, {"full_name", join(path, ".")}, {"owner", call.name_of(owner)}};
  for (std::size_t part = 0; part + 1 < path.size(); ++part) json[parent_fields.at(part)] = path[part];
  if (object.comment) json["comment"] = *object.comment;
  if (!object.properties.empty()) json["properties"] = object.properties;
  if (object.created_micros > 0)
    json.update({{"created_at", object.created_micros / 1000}, {"updated_at", object.altered_micros / 1000}});
  if (object.kind == sql::ObjectKind::volume) json["volume_type"] = ownership(object);
  if (!object.location.empty()) json["storage_location"] = object.location;
  if (object.remote && object.path.size() == 1)
    json.update({{"catalog_type", "FOREIGN_CATALOG"}, {"connection_name", object.remote->connection}});
  if (object.path.size() != 3) return json;
  const bool is_view = sql::is_view(object);
  json["table_type"] = is_view ? "VIEW" : ownership(object);
  json["read_only"] = !may_modify(call, object);
  if (is_view) json["view_definition"] = without_url_passwords(object.view.text);
  if (const std::string format = object.remote ? object.remote->format : "delta"; !is_view && !format.empty())
    json["data_source_format"] = to_upper(format);
  if (call.input["omit_columns"].flag()) return json;
  Json& columns = json["columns"] = Json::array();
  for (const sql::ColumnDefinition& column : object.columns) {
    Json& entry = columns.emplace_back(column_json({column.name, to_compact_string(column.type)}, columns.size()));
    entry["nullable"] = !column.not_null;
    if (column.comment) entry["comment"] = *column.comment;
    const auto& partitions = object.partition_columns;
    if (const auto found = std::ranges::find(partitions, column.name); found != partitions.end())
      entry["partition_index"] = found - partitions.begin();
  }
  return json;
}

sql::Path parent_of(const Call& call, std::size_t level) {
  sql::Path path;
  while (path.size() + 1 < level) path.push_back(to_lower(call.input[parent_fields.at(path.size())].text()));
  return path;
}

sql::Path named_path(const Call& call, std::size_t level) {
  sql::Path path = split(to_lower(call.path.at("name")), '.');
  if (path.size() == level) return path;
  throw invalid(fmt::format("a {}'s full name has {}, unlike '{}'", nouns.at(level),
                            counted(std::int64_t(level), "part"), call.path.at("name")));
}

// The object, then those in it.
std::vector<sql::ObjectPtr> existing(const Call& call, const sql::Path& path) {
  auto objects = visible_objects(call, path);
  if (objects.empty()) throw not_found(fmt::format("there is no {} '{}'", nouns.at(path.size()), join(path, ".")));
  return objects;
}

// Runs "<verb> <KIND> <name> <rest>".
void change(const Call& call, std::string_view verb, std::string_view kind, const sql::Path& path,
            std::string_view rest) {
  run_as_caller(call, fmt::format("{} {} {} {}", verb, kind, sql::quoted_name(path), rest));
}

Response page_of(const Call& call, const std::string& key, std::vector<Json> items) {
  const std::int64_t size = call.input["max_results"].maybe_integer(0, 10'000).value_or(0);
  const KeyedPage page(call.input, size == 0 ? 1000 : size);
  std::vector<std::pair<std::string, Json>> rest;
  for (Json& item : items) {
    if (std::string name = item.at("name"); name > page.after) rest.emplace_back(std::move(name), std::move(item));
  }
  std::ranges::sort(rest, {}, [](const auto& each) -> const std::string& { return each.first; });
  return page.with(key, std::move(rest));
}

template <std::size_t level>
Response list(const Call& call) {
  const sql::Path parent = parent_of(call, level);
  std::vector<Json> items;
  for (const sql::ObjectPtr& object : existing(call, parent)) {
    if (object->path != parent) items.push_back(object_json(call, *object));
  }
  return page_of(call, std::string(nouns[level]) + "s", std::move(items));
}

template <std::size_t level>
Response get(const Call& call) {
  return object_json(call, *existing(call, named_path(call, level)).front());
}

// Passing over one would leave a client believing that it holds. A bundle would then drop the object and make it again.
void refuse_fields(const Call& call, std::string_view kind, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const Input given = call.input[name];
    if (!given.node().text.empty() || !given.node().children.empty())
      throw not_implemented(fmt::format("'{}' for a {} on this route", name, kind));
  }
}

// Empty if there are none.
std::string properties_clause(std::string_view verb, const TextMap& properties) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties)
    pairs.push_back(sql::quoted_string(key) + " = " + sql::quoted_string(value));
  return pairs.empty() ? "" : fmt::format("{} PROPERTIES ({})", verb, join(pairs, ", "));
}

// The owner comes last, since the caller may then have lost the right to the rest.
void alter(const Call& call, std::string_view kind, const sql::Object& object) {
  const Input& input = call.input;
  const sql::Path path = public_path(object);
  if (to_lower(input["new_name"].text_or(path.back())) != path.back())
    throw not_implemented(fmt::format("renaming a {} on this route", kind));
  refuse_fields(
      call, kind,
      {"options", "custom_max_retention_hours", "managed_encryption_settings", "storage_root", "storage_location"});
  if (input["isolation_mode"].text_or("OPEN") != "OPEN") throw not_implemented("an 'isolation_mode' other than OPEN");
  const TextMap properties = input["properties"].text_map();
  if (path.size() == 3) refuse_fields(call, kind, {"properties"});
  for (const auto& [key, value] : object.properties) {
    if (input["properties"] && !properties.contains(key))
      throw not_implemented(fmt::format("removing the property '{}' from a {}", key, kind));
  }
  const std::string owner = input["owner"].text_or("");
  if (!owner.empty()) call.actor.team->existing(owner);

  if (const Input comment = input["comment"]) {
    change(call, "COMMENT ON", kind == "view" ? "table" : kind, path,
           "IS " + (comment.text().empty() ? "NULL" : sql::quoted_string(comment.text())));
  }
  if (!properties.empty()) change(call, "ALTER", kind, path, properties_clause("SET", properties));
  if (!owner.empty()) change(call, "ALTER", kind, path, "OWNER TO " + sql::quoted_name({owner}));
}

// A new owner can hide the object from the caller, who is then told no more than its name.
Json altered_json(const Call& call, const sql::Object& before) {
  const auto found = visible_objects(call, before.path);
  if (!found.empty()) return object_json(call, *found.front());
  const sql::Path path = public_path(before);
  return {{"name", path.back()}, {"full_name", join(path, ".")}};
}

template <std::size_t level>
Response update(const Call& call) {
  const sql::ObjectPtr object = existing(call, named_path(call, level)).front();
  alter(call, sql::is_view(*object) ? "view" : nouns[level], *object);
  return altered_json(call, *object);
}

sql::Path create_named(const Call& call, std::string_view kind, std::size_t level, const std::string& clause = "") {
  sql::Path path = parent_of(call, level);
  path.push_back(to_lower(call.input["name"].text()));
  const Input comment = call.input["comment"];
  change(call, "CREATE", kind, path, clause + (comment ? " COMMENT " + sql::quoted_string(comment.text()) : ""));
  return path;
}

template <std::size_t level>
Response create(const Call& call) {
  refuse_fields(call, nouns[level],
                {"storage_root", "connection_name", "options", "provider_name", "share_name",
                 "custom_max_retention_hours", "managed_encryption_settings"});
  const std::string clause = properties_clause("WITH", call.input["properties"].text_map());
  return object_json(call, *existing(call, create_named(call, nouns[level], level, clause)).front());
}

template <std::size_t level>
Response drop(const Call& call) {
  const sql::Path path = named_path(call, level);
  const bool is_view = sql::is_view(*existing(call, path).front());
  change(call, "DROP", is_view ? "view" : nouns[level], path, level < 3 && call.input["force"].flag() ? "CASCADE" : "");
  return done();
}

Response table_exists(const Call& call) {
  return Json{{"table_exists", !visible_objects(call, named_path(call, 3)).empty()}};
}

sql::ObjectPtr existing_volume(const Call& call, const sql::Path& name) {
  const auto found = visible_objects(call, {name[0], name[1], namespace_of(sql::ObjectKind::volume), name[2]});
  if (found.empty()) throw not_found(fmt::format("there is no volume '{}'", join(name, ".")));
  return found[0];
}

Response list_volumes(const Call& call) {
  sql::Path volumes = existing(call, parent_of(call, 3)).front()->path;
  volumes.emplace_back(namespace_of(sql::ObjectKind::volume));
  std::vector<Json> items;
  for (const sql::ObjectPtr& volume : visible_objects(call, volumes)) items.push_back(object_json(call, *volume));
  return page_of(call, "volumes", std::move(items));
}

Response get_volume(const Call& call) { return object_json(call, *existing_volume(call, named_path(call, 3))); }

Response create_volume(const Call& call) {
  if (call.input["volume_type"].choice({"MANAGED", "EXTERNAL"}) == "MANAGED") {
    refuse_fields(call, "managed volume", {"storage_location"});
    return object_json(call, *existing_volume(call, create_named(call, "volume", 3)));
  }
  const std::string location = "LOCATION " + sql::quoted_string(call.input["storage_location"].text());
  return object_json(call, *existing_volume(call, create_named(call, "external volume", 3, location)));
}

Response update_volume(const Call& call) {
  const sql::ObjectPtr volume = existing_volume(call, named_path(call, 3));
  alter(call, "volume", *volume);
  return altered_json(call, *volume);
}

Response drop_volume(const Call& call) {
  change(call, "DROP", "volume", public_path(*existing_volume(call, named_path(call, 3))), "");
  return done();
}

}  // namespace

Routes catalog_routes() {
  const std::string prefix = "/api/2.1/unity-catalog";
  return {{"GET", prefix + "/catalogs", Access::read, list<1>},
          {"POST", prefix + "/catalogs", Access::full, create<1>},
          {"GET", prefix + "/catalogs/{name}", Access::read, get<1>},
          {"PATCH", prefix + "/catalogs/{name}", Access::full, update<1>},
          {"DELETE", prefix + "/catalogs/{name}", Access::full, drop<1>},
          {"GET", prefix + "/schemas", Access::read, list<2>},
          {"POST", prefix + "/schemas", Access::full, create<2>},
          {"GET", prefix + "/schemas/{name}", Access::read, get<2>},
          {"PATCH", prefix + "/schemas/{name}", Access::full, update<2>},
          {"DELETE", prefix + "/schemas/{name}", Access::full, drop<2>},
          {"GET", prefix + "/tables", Access::read, list<3>},
          {"GET", prefix + "/tables/{name}", Access::read, get<3>},
          {"PATCH", prefix + "/tables/{name}", Access::full, update<3>},
          {"DELETE", prefix + "/tables/{name}", Access::full, drop<3>},
          {"GET", prefix + "/tables/{name}/exists", Access::read, table_exists},
          {"GET", prefix + "/volumes", Access::read, list_volumes},
          {"POST", prefix + "/volumes", Access::full, create_volume},
          {"GET", prefix + "/volumes/{name}", Access::read, get_volume},
          {"PATCH", prefix + "/volumes/{name}", Access::full, update_volume},
          {"DELETE", prefix + "/volumes/{name}", Access::full, drop_volume}};
}

}  // namespace rowcall::api
