#include "store/columns.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_text.h"

namespace rowcall::store {
namespace {

std::string encode(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) quoted.push_back(json_quote(text));
  return json_array(quoted);
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Value>
void read_optional(const Json& json, std::optional<Value>& value) {
  value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
}

Json json_of(const model::TaskParameters& given) {
  return {{"notebook", given.notebook},
          {"sql", given.sql},
          {"python_named", given.python_named},
          {"python", given.python},
          {"dbt", given.dbt}};
}

model::TaskParameters task_parameters_at(const Json& request, const char* name) {
  const auto found = request.find(name);
  if (found == request.end()) return {};
  return {found->at("notebook"), found->at("sql"), found->at("python_named"), found->at("python"),
          found->value("dbt", Json::array())};
}

}  // namespace

engine::Progress read_progress(Rows& rows) {
  engine::Progress progress;
  rows.read(progress.state, progress.attempts, progress.retries, progress.recoveries, progress.keeps_child,
            progress.due, progress.start_time, progress.end_time);
  return progress;
}

std::optional<AttemptRecord> read_attempt(Rows& rows) {
  const auto id = rows.get<std::optional<Id>>();
  if (!id) return std::nullopt;
  AttemptRecord attempt{*id};
  rows.read(attempt.number, attempt.pass, attempt.state, attempt.start_time, attempt.end_time, attempt.child_run_id,
            attempt.list_id, attempt.result);
  if (const auto written = rows.get<std::optional<std::string>>()) decode(*written, attempt.written);
  rows.read(attempt.is_canceled, attempt.is_unrecorded);
  if (auto code = rows.get<std::optional<std::string>>()) {
    attempt.error = {std::move(*code)};
    rows.read(attempt.error->message, attempt.error->place, attempt.error->pattern);
  }
  return attempt;
}

std::optional<std::string> encode(const std::optional<std::vector<model::JobId>>& ids) {
  return ids ? std::optional(to_text(Json(*ids))) : std::nullopt;
}

std::string encode(const TextMap& map) {
  std::string text = "{";
  for (const auto& [name, value] : map) {
    text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", json_quote(name), json_quote(value));
  }
  return text + "}";
}

std::string encode(const Origin& origin) {
  return to_text({{"folder", origin.folder},
                  {"job", origin.job},
                  {"target", origin.target},
                  {"variables", origin.variables},
                  {"settings", origin.settings}});
}

std::string encode(const RunRequest& request) {
  return to_text({{"parameters", request.parameters},
                  {"only", request.only},
                  {"concurrency", or_null(request.concurrency)},
                  {"limit", or_null(request.limit)},
                  {"inputs", or_null(request.inputs)},
                  {"python", request.python},
                  {"strict", request.strict},
                  {"task_parameters", json_of(request.task_parameters)},
                  {"repair_task_parameters", json_of(request.repair_task_parameters)},
                  {"repair_parameters", request.repair_parameters},
                  {"repair_concurrency", or_null(request.repair_concurrency)},
                  {"repair_keeps_dependants", request.repair_keeps_dependants},
                  {"repair_debugs", request.repair_debugs},
                  {"refreshes_chosen_rows", request.refreshes_chosen_rows},
                  {"queue", or_null(request.queue)},
                  {"trigger", request.trigger.type},
                  {"trigger_time", request.trigger.time},
                  {"trigger_details", request.trigger.details},
                  {"started_by", request.started_by},
                  {"given_identity", or_null(request.given_identity)},
                  {"identity", request.identity},
                  {"warehouse",
                   {{"given", request.warehouse.given},
                    {"of_target", request.warehouse.of_target},
                    {"folder", request.warehouse.folder},
                    {"names", request.warehouse.names}}}});
}

std::string encode(const model::Arguments& arguments) {
  return fmt::format("[{},{}]", encode(arguments.named), encode(arguments.positional));
}

std::string encode(const std::vector<Written>& written) {
  Json list = Json::array();
  for (const Written& each : written)
    list.push_back(Json::array({each.target, each.writes, or_null(each.rows), each.is_certain}));
  return to_text(list);
}

void decode(std::string_view text, std::vector<Written>& written) {
  for (const Json& each : parse_json(text))
    read_optional(each.at(2), written.emplace_back(each.at(0), each.at(1), std::nullopt, each.at(3)).rows);
}

void decode(std::string_view text, TextMap& map) { parse_json(text).get_to(map); }

void decode(std::string_view text, Origin& origin) {
  const Json json = parse_json(text);
  json.at("folder").get_to(origin.folder);
  json.at("job").get_to(origin.job);
  json.at("target").get_to(origin.target);
  json.at("variables").get_to(origin.variables);
  json.at("settings").get_to(origin.settings);
}

void decode(std::string_view text, RunRequest& request) {
  const Json json = parse_json(text);
  json.at("parameters").get_to(request.parameters);
  json.at("only").get_to(request.only);
  read_optional(json.at("concurrency"), request.concurrency);
  read_optional(json.at("limit"), request.limit);
  if (json.contains("inputs")) read_optional(json["inputs"], request.inputs);
  json.at("python").get_to(request.python);
  json.at("strict").get_to(request.strict);
  request.task_parameters = task_parameters_at(json, "task_parameters");
  request.repair_task_parameters = task_parameters_at(json, "repair_task_parameters");
  json.at("repair_parameters").get_to(request.repair_parameters);
  read_optional(json.at("repair_concurrency"), request.repair_concurrency);
  json.at("repair_keeps_dependants").get_to(request.repair_keeps_dependants);
  request.repair_debugs = json.value("repair_debugs", false);
  request.refreshes_chosen_rows = json.value("refreshes_chosen_rows", false);
  read_optional(json.at("queue"), request.queue);
  request.trigger = {json.at("trigger"), json.at("trigger_time"), json.at("trigger_details")};
  if (const auto found = json.find("warehouse"); found != json.end())
    request.warehouse = {found->at("given"), found->at("of_target"), found->at("folder"), found->at("names")};
  request.started_by = json.value("started_by", home_owner);
  read_optional(json.value("given_identity", Json()), request.given_identity);
  request.identity = json.value("identity", home_owner);
}

void decode(std::string_view text, model::Arguments& arguments) {
  const Json json = parse_json(text);
  json.at(0).get_to(arguments.named);
  json.at(1).get_to(arguments.positional);
}

}  // namespace rowcall::store
