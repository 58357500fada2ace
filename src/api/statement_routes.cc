// Statement execution.
#include <fmt/format.h>

#include "api/cluster_routes.h"
#include "api/column_types.h"
#include "api/routes.h"
#include "service/previews/preview_views.h"
#include "sql/quoting.h"

namespace rowcall::api {
namespace {

Json chunk_json(const std::string& id, const StatementResult& result, std::size_t index, bool with_rows) {
  const StatementResult::Chunk& chunk = result.chunks.at(index);
  Json json{{"chunk_index", index}, {"row_offset", chunk.row_offset}, {"row_count", chunk.row_count}};
  if (!with_rows) return json;
  json["data_array"] = raw_json(chunk.rows);
  if (index + 1 == result.chunks.size()) return json;
  json["next_chunk_index"] = index + 1;
  json["next_chunk_internal_link"] = fmt::format("/api/2.0/sql/statements/{}/result/chunks/{}", id, index + 1);
  return json;
}

Json manifest_json(const std::string& id, const StatementResult& result) {
  Json columns = Json::array();
  for (const Column& column : result.columns) columns.push_back(column_json(column, columns.size()));
  Json chunks = Json::array();
  while (chunks.size() < result.chunks.size()) chunks.push_back(chunk_json(id, result, chunks.size(), false));
  return {{"format", "JSON_ARRAY"},
          {"schema", {{"column_count", result.columns.size()}, {"columns", std::move(columns)}}},
          {"total_row_count", result.rows},
          {"total_byte_count", result.bytes},
          {"total_chunk_count", result.chunks.size()},
          {"chunks", std::move(chunks)},
          {"truncated", result.is_cut}};
}

Json statement_json(const std::string& id, const StatementStatus& status) {
  Json json{{"statement_id", id}, {"status", {{"state", status.has_ended ? "CLOSED" : "RUNNING"}}}};
  if (status.error && status.error->code == "CANCELED") {
    json["status"]["state"] = "CANCELED";
  } else if (status.error) {
    const std::string place = to_string(status.error->place);
    const std::string message = summarize({status.error->code, status.error->message});
    json["status"] = {{"state", "FAILED"},
                      {"error",
                       {{"error_code", status.error->code == "INTERNAL_ERROR" ? "INTERNAL_ERROR" : "BAD_REQUEST"},
                        {"message", place.empty() ? message : fmt::format("{} ({})", message, place)},
                        {"problems", raw_json(service::problems_json({*status.error}))}}}};
  } else if (status.result) {
    json["status"]["state"] = "SUCCEEDED";
    json["manifest"] = manifest_json(id, *status.result);
    json["result"] = status.result->chunks.empty() ? Json::object() : chunk_json(id, *status.result, 0, true);
  }
  return json;
}

Millis wait_of(const Input& given) {
  const std::string text = given.text_or("10s");
  const std::int64_t seconds = text.ends_with('s') ? parse_integer(text.substr(0, text.size() - 1)).value_or(-1) : -1;
  if (seconds != 0 && (seconds < 5 || seconds > 50)) throw given.refuse(R"(must be "0s", or from "5s" to "50s")");
  return seconds * 1000;
}

StatementRequest request_of(const Call& call) {
  const Input& input = call.input;
  service::Cluster cluster = cluster_with_id(call, input["warehouse_id"].text());
  if (input["disposition"].choice({"INLINE", "EXTERNAL_LINKS"}) != "INLINE" ||
      input["format"].choice({"JSON_ARRAY", "ARROW_STREAM", "CSV"}) != "JSON_ARRAY") {
    throw not_implemented("EXTERNAL_LINKS, ARROW_STREAM or CSV; use INLINE with JSON_ARRAY");
  }
  StatementRequest request{sql::use_statements(input["catalog"].text_or(""), input["schema"].text_or("")),
                           {input["statement"].text()},
                           input["row_limit"].maybe_integer(),
                           input["byte_limit"].maybe_integer(),
                           std::move(cluster),
                           call.actor.id};
  for (const Input& parameter : input["parameters"].elements()) {
    warehouse::Argument argument{.type = parameter["type"].text_or("STRING")};
    if (parameter["value"]) argument.text = parameter["value"].text();
    if (!request.script.named.emplace(parameter["name"].text(), std::move(argument)).second)
      throw parameter["name"].refuse("is given twice");
  }
  return request;
}

Response execute(const Call& call) {
  Statements& statements = call.site.statements;
  const Millis wait_ms = wait_of(call.input["wait_timeout"]);
  const bool cancels = call.input["on_wait_timeout"].choice({"CONTINUE", "CANCEL"}) == "CANCEL";
  const std::string id = statements.start(request_of(call));
  if (wait_ms == 0) return Json{{"statement_id", id}, {"status", {{"state", "PENDING"}}}};
  StatementStatus status = statements.wait(call.actor.id, id, wait_ms);
  if (!status.has_ended && cancels) {
    statements.cancel(call.actor.id, id);
    status = statements.wait(call.actor.id, id, wait_ms);
  }
  return statement_json(id, status);
}

Response get_statement(const Call& call) {
  const Millis wait_ms = call.input["wait_ms"].maybe_integer(0, 50'000).value_or(0);
  return statement_json(call.path.at("id"), call.site.statements.wait(call.actor.id, call.path.at("id"), wait_ms));
}

Response get_chunk(const Call& call) {
  const auto result = call.site.statements.wait(call.actor.id, call.path.at("id"), 0).result;
  if (!result) throw Refusal(400, "INVALID_STATE", "the statement has no result, or no longer has one");
  const std::int64_t index = call.path_id("index");
  if (index >= std::ssize(result->chunks))
    throw not_found("the result has " + counted(std::ssize(result->chunks), "chunk"));
  return chunk_json(call.path.at("id"), *result, index, true);
}

Response cancel(const Call& call) {
  call.site.statements.cancel(call.actor.id, call.path.at("id"));
  return done();
}

}  // namespace

Routes statement_routes() {
  return {{"POST", "/api/2.0/sql/statements", Access::full, execute},
          {"POST", "/api/2.0/sql/statements/", Access::full, execute},
          {"GET", "/api/2.0/sql/statements/{id}", Access::full, get_statement},
          {"GET", "/api/2.0/sql/statements/{id}/result/chunks/{index}", Access::full, get_chunk},
          {"POST", "/api/2.0/sql/statements/{id}/cancel", Access::full, cancel}};
}

}  // namespace rowcall::api
