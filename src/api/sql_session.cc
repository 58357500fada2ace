#include "api/sql_session.h"

#include <thread>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/json_text.h"
#include "base/pause.h"
#include "sql/quoting.h"
#include "sql/script/program.h"
#include "sql/settings.h"
#include "sql/values/session_zone.h"

namespace rowcall::api {
namespace {

std::string query_of(const decltype(warehouse::Remarks::counts)& counts) {
  const auto column = [](const auto& count) {
    return fmt::format("{}L AS {}", count.second, sql::backquote(count.first));
  };
  return "SELECT " + join(sql::mapped(counts, column), ", ");
}

}  // namespace

SqlSession::SqlSession(service::Service& service, service::Cluster cluster, PrincipalId principal,
                       warehouse::SessionOptions options)
    : cluster(std::move(cluster)), principal(principal), service_(service), options_(std::move(options)) {
  options_.state = state_;
  options_.principal = principal;
}

warehouse::Session& SqlSession::connection() {
  if (!connection_) connection_ = service_.warehouses().connect(cluster, "rowcall-statement", options_);
  return *connection_;
}

void SqlSession::set_up(const std::string& catalog, const std::string& schema, const TextMap& settings,
                        const std::stop_token& stop) try {
  std::string text;
  for (const auto& [key, value] : settings) {
    if (!key.starts_with("spark.thriftserver."))
      text += fmt::format("SET {} = {};\n", sql::backquote(key), sql::backquote(value));
  }
  // As on Databricks, the schema need not exist: dbt connects to the one that it is about to create.
  const bool is_unchecked = !cluster && !schema.empty() && schema.find_first_of(".`") == std::string::npos;
  text += sql::use_statements(catalog, is_unchecked ? "" : schema) + "SELECT current_catalog(), current_schema()";
  const Table names = connection().execute({text}, {1, limits::mebibyte}, stop).value();
  for (const auto& [column, name] : json_members(names.rows.at(0))) first_schema_.push_back(json_unquote(name));
  if (is_unchecked) state_->schema[1] = first_schema_[1] = to_lower(schema);
} catch (const Error& error) {
  throw UsageError(error.problem().code, error.problem().message);
}

std::int64_t SqlSession::join_queue() {
  const std::scoped_lock lock(mutex_);
  return *queue_.insert(++tickets_).first;
}

void SqlSession::leave_queue(std::int64_t ticket) {
  const std::scoped_lock lock(mutex_);
  queue_.erase(ticket);
  moved_.notify_all();
}

StatementStatus SqlSession::run(std::int64_t ticket, const StatementRequest& request, const std::stop_token& stop) try {
  const Finally leaving([&] { leave_queue(ticket); });
  if (std::unique_lock lock(mutex_); !moved_.wait(lock, stop, [&] { return *queue_.begin() == ticket; }))
    throw Error("CANCELED", "The statement was stopped.");
  return run_in_time(request, stop);
} catch (const std::exception& failure) {
  return {true, problem_of(failure)};
}

StatementStatus SqlSession::run_in_time(const StatementRequest& request, const std::stop_token& stop) {
  const auto setting = sql::setting_value(*state_, sql::setting_named_in_sql("STATEMENT_TIMEOUT"));
  const std::int64_t seconds =
      request.timeout_seconds > 0 ? request.timeout_seconds : parse_integer(setting.value_or("")).value_or(0);
  if (seconds <= 0) return fetch(request, stop);
  std::stop_source either;
  const std::stop_callback on_stop(stop, [&] { either.request_stop(); });
  const std::jthread timer([&](const std::stop_token& ended) {
    if (pause_for(1000 * std::min<std::int64_t>(seconds, INT32_MAX), ended)) either.request_stop();
  });
  try {
    return fetch(request, either.get_token());
  } catch (const Error& error) {
    if (error.problem().code != "CANCELED" || stop.stop_requested()) throw;
    throw Error("QUERY_EXECUTION_TIMEOUT_EXCEEDED",
                fmt::format("The statement timed out after {}.", counted(seconds, "second")));
  }
}

StatementStatus SqlSession::fetch(const StatementRequest& request, const std::stop_token& stop) {
  warehouse::Session& session = connection();
  if (!request.preamble.empty()) session.execute({request.preamble}, {}, stop);
  StatementStatus status{true};
  std::optional<ResultWriter> writer;
  const TimeZone* zone = nullptr;
  const auto begin = [&](const std::vector<Column>& columns) {
    const sql::ZoneScope scope(*(zone = &TimeZone::named(state_->time_zone)));
    writer.emplace(request.form, columns, service_.home().cache_folder());
  };
  const auto add = [&](const ArrowArray& batch) {
    const sql::ZoneScope scope(*zone);
    return writer->add(batch);
  };
  const warehouse::ResultSink sink{begin, add, [&] { status.result = std::make_shared<Result>(writer->finish()); }};
  session.stream(request.script, sink, stop);
  if (const auto counts = session.remarks().counts; !status.result && !counts.empty()) {
    status.changed_rows = counts[0].second;
    session.stream({query_of(counts)}, sink, {});  // The write has happened, so it is too late to stop.
  }
  if (status.result) return status;
  begin({});
  sink.end();
  return status;
}

std::string sql_state_of(const Problem& problem) {
  if (problem.code == "CANCELED") return "HY008";
  if (problem.code == "QUERY_EXECUTION_TIMEOUT_EXCEEDED") return "57KD0";
  return std::string(sql::find_sql_state(problem.code).value_or(sql::general_sql_state));
}

std::string statement_error_text(const Problem& problem) {
  const std::string hint = problem.hint.empty() ? "" : (problem.message.ends_with('.') ? " " : "; ") + problem.hint;
  const std::string place = to_string(problem.place);
  return fmt::format("{}{} SQLSTATE: {}{}", summarize({problem.code, problem.message}), hint, sql_state_of(problem),
                     place.empty() ? "" : " (" + place + ")");
}

}  // namespace rowcall::api
