// Statement execution, and the routes of Databricks' SQL drivers.
#include <fmt/format.h>

#include "api/browsing.h"
#include "api/cluster_routes.h"
#include "api/column_types.h"
#include "api/routes.h"
#include "api/thrift/service.h"
#include "service/previews/preview_views.h"
#include "sql/quoting.h"
#include "sql/values/datetime.h"

namespace rowcall::api {
namespace {

using namespace std::string_literals;

constexpr Millis link_lifetime_ms = 900'000;

std::string link_key(const Site& site, std::string_view id, std::int64_t index, PrincipalId principal, Millis expiry) {
  return sha256_hex(site.link_secret + sha256_hex(fmt::format("{} {} {} {}", id, index, principal, expiry)));
}

Json chunk_summary(const Result& result, std::size_t index) {
  const Result::Chunk& chunk = result.chunks.at(index);
  return {{"chunk_index", index},
          {"row_offset", chunk.row_offset},
          {"row_count", chunk.row_count},
          {"byte_count", result.head.size() + chunk.bytes}};
}

Json chunk_json(const Call& call, const std::string& id, const Result& result, std::size_t index) {
  Json json = chunk_summary(result, index);
  const auto path_of = [&](std::size_t at) {
    return fmt::format("/api/2.0/sql/statements/{}/result/chunks/{}", id, at);
  };
  if (index + 1 < result.chunks.size()) {
    json["next_chunk_index"] = index + 1;
    json["next_chunk_internal_link"] = path_of(index + 1);
  }
  if (!result.form.is_linked) {
    json["data_array"] = raw_json(result.read(result.chunks[index]));
    return json;
  }
  // Clients send no token there, since on Databricks it is another host.
  const Millis expiry = now_ms() + link_lifetime_ms;
  json["external_link"] =
      fmt::format("{}{}/data?principal={}&expiry={}&key={}", call.base_url(), path_of(index), call.actor.id, expiry,
                  link_key(call.site, id, static_cast<std::int64_t>(index), call.actor.id, expiry));
  json["expiration"] = sql::iso_timestamp_text(1000 * expiry) + "Z";
  return {{"external_links", Json::array({std::move(json)})}};
}

Json manifest_json(const Result& result) {
  Json columns = Json::array();
  for (const Column& column : result.columns) columns.push_back(column_json(column, columns.size()));
  Json chunks = Json::array();
  while (chunks.size() < result.chunks.size()) chunks.push_back(chunk_summary(result, chunks.size()));
  return {{"format", result.form.is_arrow ? "ARROW_STREAM" : "JSON_ARRAY"},
          {"schema", {{"column_count", result.columns.size()}, {"columns", std::move(columns)}}},
          {"total_row_count", result.rows},
          {"total_byte_count", result.spool.size() + result.chunks.size() * result.head.size()},
          {"total_chunk_count", result.chunks.size()},
          {"chunks", std::move(chunks)},
          {"truncated", result.is_cut}};
}

bool has_rows(const StatementStatus& status) { return status.result && !status.result->form.is_for_thrift; }

Json status_json(const StatementStatus& status) {
  if (!status.error) return {{"state", has_rows(status) ? "SUCCEEDED" : status.has_ended ? "CLOSED" : "RUNNING"}};
  if (status.error->code == "CANCELED") return {{"state", "CANCELED"}};
  return {{"state", "FAILED"},
          {"sql_state", sql_state_of(*status.error)},
          {"error",
           {{"error_code", status.error->code == "INTERNAL_ERROR" ? "INTERNAL_ERROR" : "BAD_REQUEST"},
            {"message", statement_error_text(*status.error)},
            {"problems", raw_json(service::problems_json({*status.error}))}}}};
}

Json statement_json(const Call& call, const std::string& id, const StatementStatus& status) {
  Json json{{"statement_id", id}, {"status", status_json(status)}};
  if (!has_rows(status)) return json;
  json["manifest"] = manifest_json(*status.result);
  json["result"] = status.result->chunks.empty() ? Json::object() : chunk_json(call, id, *status.result, 0);
  return json;
}

Millis wait_of(const Input& given) {
  const std::string text = given.text_or("10s");
  const std::int64_t seconds = text.ends_with('s') ? parse_integer(text.substr(0, text.size() - 1)).value_or(-1) : -1;
  if (seconds != 0 && (seconds < 5 || seconds > 50)) throw given.refuse(R"(must be "0s", or from "5s" to "50s")");
  return seconds * 1000;
}

ResultForm form_of(const Input& input) {
  const std::string format = input["format"].choice({"JSON_ARRAY", "ARROW_STREAM", "CSV"});
  if (format == "CSV") throw not_implemented("results as CSV; use JSON_ARRAY or ARROW_STREAM");
  ResultForm form{.row_limit = input["row_limit"].maybe_integer(), .byte_limit = input["byte_limit"].maybe_integer()};
  const std::string disposition = input["disposition"].choice({"INLINE", "EXTERNAL_LINKS", "INLINE_OR_EXTERNAL_LINKS"});
  form.is_linked = disposition != "INLINE";
  if (!form.is_linked) form.bytes_max = result_bytes_max;
  if (format == "JSON_ARRAY") return form;
  if (!form.is_linked) throw input["format"].refuse("must be JSON_ARRAY for the disposition INLINE");
  form.is_arrow = true;
  form.encode = [](Fields columns) { return arrow_encoding(std::move(columns), {}); };
  return form;
}

StatementRequest request_of(const Call& call, const SqlSession& session) {
  const Input& input = call.input;
  StatementRequest request{sql::use_statements(input["catalog"].text_or(""), input["schema"].text_or("")),
                           {input["statement"].text()},
                           form_of(input)};
  if (auto shown = session.cluster ? std::nullopt : query_for_drivers_show(call, request.script.text))
    request.script = *std::move(shown);
  std::vector<Input> parameters = input["parameters"].elements();
  std::ranges::stable_sort(parameters, {}, [](const Input& parameter) { return parameter["ordinal"].maybe_integer(); });
  for (const Input& parameter : parameters) {
    warehouse::Argument argument{.type = parameter["type"].text_or("STRING")};
    if (parameter["value"]) argument.text = parameter["value"].text();
    if (!parameter["name"]) {
      request.script.positional.push_back(std::move(argument));
    } else if (!request.script.named.emplace(parameter["name"].text(), std::move(argument)).second) {
      throw parameter["name"].refuse("is given twice");
    }
  }
  return request;
}

std::shared_ptr<SqlSession> new_session(const Call& call) {
  const std::string id =
      call.path.contains("warehouse_id") ? call.path.at("warehouse_id") : call.input["warehouse_id"].text();
  return std::make_shared<SqlSession>(call.site.service, cluster_with_id(call, id), call.actor.id,
                                      call.site.session_options);
}

Response execute(const Call& call) {
  Statements& statements = call.site.statements;
  const Millis wait_ms = wait_of(call.input["wait_timeout"]);
  const bool cancels = call.input["on_wait_timeout"].choice({"CONTINUE", "CANCEL"}) == "CANCEL";
  const std::string session_id =
      call.path.contains("session_id") ? call.path.at("session_id") : call.input["session_id"].text_or("");
  const auto session = session_id.empty() ? new_session(call) : statements.session(call.actor, session_id);
  StatementRequest request = request_of(call, *session);
  if (!session_id.empty() && !request.preamble.empty())
    throw not_implemented("'catalog' or 'schema' for one statement of a session; send USE");
  const std::string id = statements.start(session, session_id, std::move(request));
  if (wait_ms == 0) return Json{{"statement_id", id}, {"status", {{"state", "PENDING"}}}};
  StatementStatus status = statements.wait(call.actor.id, id, wait_ms);
  if (!status.has_ended && cancels) {
    statements.cancel(call.actor.id, id);
    status = statements.wait(call.actor.id, id, wait_ms);
  }
  return statement_json(call, id, status);
}

Response get_statement(const Call& call) {
  const Millis wait_ms = call.input["wait_ms"].maybe_integer(0, 50'000).value_or(0);
  return statement_json(call, call.path.at("id"),
                        call.site.statements.wait(call.actor.id, call.path.at("id"), wait_ms));
}

Response get_status(const Call& call) {
  return status_json(call.site.statements.wait(call.actor.id, call.path.at("id"), 0));
}

std::shared_ptr<const Result> result_with_chunk(const Call& call, PrincipalId asker) {
  auto result = call.site.statements.wait(asker, call.path.at("id"), 0).result;
  if (!result || result->form.is_for_thrift)
    throw Refusal(400, "INVALID_STATE", "the statement has no result, or no longer has one");
  if (call.path_id("index") >= std::ssize(result->chunks))
    throw not_found("the result has " + counted(std::ssize(result->chunks), "chunk"));
  return result;
}

Response get_chunk(const Call& call) {
  return chunk_json(call, call.path.at("id"), *result_with_chunk(call, call.actor.id), call.path_id("index"));
}

Response download_chunk(const Call& call) {
  const PrincipalId principal = call.input["principal"].integer();
  const Millis expiry = call.input["expiry"].integer();
  const std::int64_t index = call.path_id("index");
  if (!equal_in_constant_time(call.input["key"].text(),
                              link_key(call.site, call.path.at("id"), index, principal, expiry)) ||
      expiry < now_ms() || !call.site.service.actor(principal).is_active()) {
    throw Refusal(403, permission_denied, "the link is wrong, or has expired");
  }
  const auto result = result_with_chunk(call, principal);
  return {result->head + result->read(result->chunks[index]),
          result->form.is_arrow ? "application/vnd.apache.arrow.stream" : "application/json"};
}

Response cancel(const Call& call) {
  call.site.statements.cancel(call.actor.id, call.path.at("id"));
  return done();
}

Response close_statement(const Call& call) {
  call.site.statements.close(call.actor.id, call.path.at("id"));
  return done();
}

Response open_session(const Call& call) {
  const auto session = new_session(call);
  session->set_up(call.input["catalog"].text_or(""), call.input["schema"].text_or(""),
                  call.input["session_confs"].text_map(), call.site.stopping.get_token());
  return Json{{"session_id", call.site.statements.open_session(session)}};
}

Response close_session(const Call& call) {
  call.site.statements.close_session(call.actor.id, call.path.at("session_id"));
  return done();
}

// With no flag, drivers keep their defaults, and send no telemetry.
Response feature_flags(const Call& /*call*/) { return Json{{"flags", Json::array()}, {"ttl_seconds", 3600}}; }

}  // namespace

Routes statement_routes() {
  Routes routes{{"POST", "/api/2.0/sql/statements/", Access::full, execute},
                {"GET", "/api/2.0/sql/statements/{id}/result/chunks/{index}/data", Access::open, download_chunk},
                {"POST", "/api/2.0/sql/sessions/", Access::full, open_session},
                {"GET", "/api/2.0/connector-service/feature-flags/{driver...}", Access::read, feature_flags},
                {"POST", "/sql/1.0/warehouses/{id}", Access::full, answer_thrift, true},
                {"POST", "/sql/1.0/endpoints/{id}", Access::full, answer_thrift, true},
                {"POST", "/sql/protocolv1/o/{workspace}/{id}", Access::full, answer_thrift, true}};
  // Newer drivers put in the path what older ones put in the body.
  const std::string nested = "/api/2.0/sql/warehouses/{warehouse_id}/sessions";
  for (const std::string& sessions : {"/api/2.0/sql/sessions"s, nested}) {
    routes.push_back({"POST", sessions, Access::full, open_session});
    routes.push_back({"DELETE", sessions + "/{session_id}", Access::full, close_session});
  }
  for (const std::string& statements : {"/api/2.0/sql/statements"s, nested + "/{session_id}/statements"}) {
    routes.insert(routes.end(), {{"POST", statements, Access::full, execute},
                                 {"GET", statements + "/{id}", Access::full, get_statement},
                                 {"DELETE", statements + "/{id}", Access::full, close_statement},
                                 {"GET", statements + "/{id}/status", Access::full, get_status},
                                 {"GET", statements + "/{id}/result/chunks/{index}", Access::full, get_chunk},
                                 {"POST", statements + "/{id}/cancel", Access::full, cancel}});
  }
  return routes;
}

}  // namespace rowcall::api
