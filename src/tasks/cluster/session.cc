#include "tasks/cluster/session.h"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "sql/lexer.h"
#include "sql/markers.h"
#include "sql/quoting.h"
#include "sql/settings.h"
#include "sql/source.h"
#include "sql/syntax/parse.h"
#include "tasks/cluster/rows.h"
#include "tasks/cluster/statements.h"
#include "tasks/context.h"

namespace rowcall::tasks {
namespace {

constexpr Millis interrupt_patience_ms = 10'000;
constexpr Millis release_patience_ms = 15'000;
// Spark gathers a whole result on its driver, so it is told of a limit. But under a sort it keeps that many rows in
// each task's memory, so a greater limit is only applied here.
constexpr std::size_t pushed_limit_max = 100'000;

std::string token_of(const model::Cluster& cluster, const Secrets& secrets) {
  if (!cluster.token) return "";
  std::string token(trim(secrets.get(cluster.token->scope, cluster.token->key)));
  if (token.empty() || std::ranges::any_of(token, [](char byte) { return byte < ' ' || byte > '~'; }))
    throw Error("INVALID_VALUE", "its token is not one line of ASCII");
  return token;
}

std::string authorities_of(const model::Cluster& cluster) {
  if (cluster.ca_file.empty()) return "";
  std::string text = read_text_file(cluster.ca_file);
  if (text.find("-----BEGIN CERTIFICATE-----") == std::string::npos)
    throw Error("INVALID_VALUE", "its ca_file holds no PEM certificate", {cluster.ca_file});
  return text;
}

Json address_of(const model::Cluster& cluster, const Secrets& secrets, const std::vector<std::string>& tags) {
  const std::string warehouse = fmt::format("warehouse '{}' ({})", cluster.name, cluster.address());
  try {
    return {{"warehouse", warehouse},
            {"endpoint", cluster.endpoint},
            {"uses_tls", cluster.uses_tls},
            {"authorities", authorities_of(cluster)},
            {"token", token_of(cluster, secrets)},
            {"session_id", random_uuid()},
            {"tags", tags}};
  } catch (const Error& error) {
    const Problem& cause = error.problem();
    throw Error(cause.code, fmt::format("{} cannot be used: {}", warehouse, cause.message), cause.place, cause.hint);
  }
}

// A job's cluster also has settings for its machines, which a session cannot change.
bool may_be_refused(const std::string& key) {
  const sql::SettingKind kind = sql::kind_of_setting(key);
  return kind == sql::SettingKind::tuning || kind == sql::SettingKind::own;
}

TextMap optional_settings(TextMap of_job) {
  std::erase_if(of_job, [](const auto& setting) { return !may_be_refused(setting.first); });
  return of_job;
}

TextMap settings_of(const model::Cluster& cluster, const TextMap& of_job) {
  TextMap settings = cluster.settings;
  for (const auto& [key, value] : of_job) {
    if (sql::names_first_catalog(key)) {
      const auto mapped = cluster.catalogs.find(to_lower(value));
      settings["spark.sql.defaultCatalog"] = mapped != cluster.catalogs.end() ? mapped->second : value;
    } else if (!may_be_refused(key)) {
      settings[key] = value;
    }
  }
  // As on Databricks and the embedded warehouse, whatever the machines of the cluster say.
  settings.try_emplace("spark.sql.session.timeZone", "UTC");
  settings.try_emplace("spark.sql.connect.serverStacktrace.enabled", "false");
  if (const auto found = cluster.catalogs.find("workspace"); found != cluster.catalogs.end())
    settings.try_emplace("spark.sql.defaultCatalog", found->second);
  return settings;
}

Json argument_json(const warehouse::Argument& argument) { return argument.text ? Json(*argument.text) : Json(); }

// Spark binds only literals, so a value of another type goes as a string and its marker is cast.
std::string with_casts(std::string_view statement, const warehouse::Script& script) {
  const std::vector<std::string> parts = sql::split_at_markers(statement);
  std::string text = parts[0];
  std::size_t positions = 0;
  for (std::size_t at = 1; at < parts.size(); at += 2) {
    const std::string marker = parts[at] == "?" ? "?" : ":" + sql::backquote_if_needed(parts[at]);
    std::string type = "STRING";
    if (const auto named = script.named.find(parts[at]); named != script.named.end()) type = named->second.type;
    if (marker == "?" && positions < script.positional.size()) type = script.positional[positions++].type;
    const sql::Type wanted = sql::parse_type(type, 0);  // So that only a type can get into the text.
    text += (wanted.is(sql::Kind::string) ? marker : fmt::format(" CAST({} AS {})", marker, to_string(wanted))) +
            parts[at + 1];
  }
  return text;
}

// Spark's line and column are those of the statement as it was sent.
Error located(Problem problem, std::string_view statement, std::string_view sent, const warehouse::Script& script) {
  std::size_t offset = statement.data() - script.text.data();
  const int line = problem.place.line;
  if (const std::string_view text = line > 0 ? line_at(statement, line) : ""; !text.empty()) {
    const std::string_view before = first_characters(line_at(sent, line), std::max(problem.place.column - 1, 0));
    offset = text.data() - script.text.data() + (text.starts_with(before) ? before.size() : 0);
  }
  return sql::locate(std::move(problem), offset, script.text, script.origin);
}

}  // namespace

ClusterSession::ClusterSession(Clusters& clusters, std::shared_ptr<const model::Cluster> cluster, Options options)
    : clusters_(clusters),
      cluster_(std::move(cluster)),
      options_(std::move(options)),
      target_(address_of(*cluster_, clusters.secrets, options_.tags)) {
  if (!options_.lineage.empty()) notes_ = clusters.notes_folder / sha256_hex(options_.lineage + cluster_->address());
}

Json ClusterSession::request(const char* verb) const {
  return {{"verb", verb},
          {"target", target_},
          {"server_session_id", opened_.is_null() ? Json() : opened_.at("server_session_id")}};
}

const Json& ClusterSession::open(const std::stop_token& stop) {
  if (stop.stop_requested()) throw canceled();
  if (!opened_.is_null()) return opened_;
  const std::string session_id = target_.at("session_id");
  if (!notes_.empty()) {
    fs::create_directories(notes_);
    if (!std::ofstream(notes_ / session_id)) throw system_failure("write to " + notes_.string());
  }
  Json opening = request("open");
  opening["settings"] = settings_of(*cluster_, options_.settings);
  opening["optional_settings"] = optional_settings(options_.settings);
  needs_release_ = true;
  try {
    return opened_ = clusters_.bridge.call(opening, {stop});
  } catch (const ClusterFailure& failure) {
    if (stop.stop_requested()) throw canceled();
    const Problem& cause = failure.problem();
    if (!failure.is_in_doubt) {
      throw Error(cause.code, fmt::format("warehouse '{}' refused its settings: {}", cluster_->name, cause.message));
    }
    needs_release_ = false;  // It could not be reached for that either.
    if (!notes_.empty()) fs::remove(notes_ / session_id);
    throw Error(cause);
  }
}

void ClusterSession::release(const std::string& session_id) {
  Json releasing = request("release");
  releasing["target"]["session_id"] = session_id;
  clusters_.bridge.call(releasing, {.at_most_ms = release_patience_ms});
  if (!notes_.empty()) fs::remove(notes_ / session_id);
}

void ClusterSession::release_lost() {
  tidies_notes_ = true;
  if (notes_.empty() || !fs::exists(notes_)) return;
  try {
    for (const fs::directory_entry& note : fs::directory_iterator(notes_)) release(note.path().filename());
  } catch (const ClusterFailure& failure) {
    const Problem& cause = failure.problem();
    throw Error(cause.code,
                fmt::format("an earlier attempt may still be running on warehouse '{}', and cannot be interrupted: {}",
                            cluster_->name, cause.message),
                {}, cause.hint);
  }
}

void ClusterSession::close() {
  try {
    if (std::exchange(needs_release_, false)) release(target_.at("session_id"));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the note stays, and the next attempt tries again.
  }
  std::error_code has_notes;
  if (std::exchange(tidies_notes_, false)) fs::remove(notes_, has_notes);
  for (const auto& [ticket, flight] : std::exchange(in_flight_, {})) {
    if (flight.has_turn) clusters_.turns.give_back(*cluster_);
    if (flight.writes && options_.on_write_in_doubt) options_.on_write_in_doubt("its attempt ended while it ran");
  }
}

void ClusterSession::announce_write(const std::string& target) {
  if (!options_.before_write || announced_.contains(target)) return;
  options_.before_write(target);
  announced_.insert(target);
}

std::optional<int> ClusterSession::begin_statement(const std::optional<std::string>& target, Wait wait,
                                                   const std::stop_token& stop) {
  const bool writes = target.has_value();
  if (writes && options_.read_only) throw Error("READ_ONLY", "This statement would change the warehouse.");
  open(stop);
  if (writes) announce_write(*target);
  if (wait == Wait::yes) clusters_.turns.take(*cluster_, stop);
  if (wait == Wait::no && !clusters_.turns.try_to_take(*cluster_)) return std::nullopt;
  in_flight_[++tickets_] = {writes, wait != Wait::shares_turn};
  return tickets_;
}

void ClusterSession::end_statement(int ticket, const std::optional<std::string>& doubt) {
  const auto flight = in_flight_.extract(ticket);
  if (!flight) return;
  if (flight.mapped().has_turn) clusters_.turns.give_back(*cluster_);
  if (!doubt || !flight.mapped().writes) return;
  if (options_.on_write_in_doubt) options_.on_write_in_doubt(*doubt);
  throw Error("WRITE_OUTCOME_UNKNOWN", "it is unknown whether this write took effect: " + *doubt, {},
              "look at its table before you run it again");
}

Json ClusterSession::statement_request(const char* verb, std::string_view statement,
                                       const warehouse::Script& script) const {
  Json asking = request(verb);
  TextMap values;
  asking["named"] = Json::object();
  for (const auto& [name, argument] : script.named) {
    asking["named"][name] = argument_json(argument);
    if (argument.text) values[name] = *argument.text;
  }
  asking["positional"] = Json::array();
  for (const warehouse::Argument& argument : script.positional) asking["positional"].push_back(argument_json(argument));
  asking["text"] = with_casts(adapt_statement(statement, cluster_->catalogs, values), script);
  return asking;
}

void ClusterSession::run(std::string_view statement, const warehouse::Script& script, const warehouse::ResultSink& sink,
                         std::size_t rows_wanted, const std::stop_token& stop) {
  const Purpose purpose = purpose_of(statement);
  // A task's process waits for this statement, so it could not give back a turn that it holds.
  const int ticket =
      begin_statement(target_of(statement), in_flight_.empty() ? Wait::yes : Wait::shares_turn, stop).value();
  std::optional<ClusterRows> rows;
  std::string sent;
  try {
    Json running = statement_request("run", statement, script);
    sent = running.at("text");
    running["is_query"] = purpose == Purpose::query;
    running["rows_max"] = rows_wanted <= pushed_limit_max ? Json(rows_wanted + 1) : Json();
    clusters_.bridge.call(running, {stop, interrupt_patience_ms}, [&](std::string_view part) {
      if (rows) return rows->add(part);
      rows.emplace(parse_json(part), sink);
      return true;
    });
  } catch (const ClusterFailure& failure) {
    const Problem& cause = failure.problem();
    const std::string doubt = stop.stop_requested() ? "it was interrupted" : cause.message;
    try {
      end_statement(ticket, failure.is_in_doubt && !rows ? std::optional(doubt) : std::nullopt);
    } catch (const Error& unknown) {
      Problem problem = unknown.problem();
      if (stop.stop_requested()) problem.code = "CANCELED";
      throw located(std::move(problem), statement, sent, script);
    }
    if (stop.stop_requested()) throw canceled();
    throw located(cause, statement, sent, script);
  } catch (...) {
    end_statement(ticket, std::nullopt);
    throw;
  }
  end_statement(ticket, std::nullopt);
  if (rows) sink.end();
}

void ClusterSession::run_all(const warehouse::Script& script, const warehouse::ResultSink& sink,
                             std::size_t rows_wanted, const std::stop_token& stop) {
  if (valid_utf8_length(script.text) < script.text.size())
    throw Error("INVALID_UTF8_STRING", "The SQL text is not UTF-8.", script.origin);
  for (const std::string_view statement : split_statements(script.text))
    run(statement, script, sink, rows_wanted, stop);
}

std::optional<Table> ClusterSession::execute(const warehouse::Script& script, warehouse::RowLimit limit,
                                             std::stop_token stop) {
  TableSink result(limit);
  run_all(script, result.sink, limit.rows, stop);
  return std::move(result.table);
}

void ClusterSession::stream(const warehouse::Script& script, const warehouse::ResultSink& sink, std::stop_token stop) {
  run_all(script, sink, SIZE_MAX, stop);
}

std::optional<std::vector<Column>> ClusterSession::describe(const warehouse::Script& script) {
  if (purpose_of(script.text) != Purpose::query) return std::nullopt;
  open({});
  return cluster_columns(clusters_.bridge.call(statement_request("describe", script.text, script), {}));
}

void ClusterSession::create_table(const std::string& name, const Table& content, const std::stop_token& stop) {
  std::vector<std::string> columns;
  columns.reserve(content.columns.size());
  for (const Column& column : content.columns) columns.push_back(sql::backquote(column.name) + " " + column.type);
  Json offering = request("offer");
  offering["server_session_id"] = open(stop).at("server_session_id");
  offering["lines"] = content.rows;
  clusters_.bridge.call(offering, {stop});
  execute(
      {fmt::format("CREATE TABLE {} AS SELECT row.* FROM (SELECT from_json(line, {}, map('mode', 'FAILFAST')) AS row "
                   "FROM rowcall_lines)",
                   name, sql::quoted_string(join(columns, ", ")))},
      {}, stop);
}

void ClusterSession::fetch_arrow(const warehouse::Script& /*script*/, const warehouse::ArrowSink& /*sink*/,
                                 std::stop_token /*stop*/) {
  throw Error("INTERNAL_ERROR", "a task fetches a cluster's Arrow itself, not through its owner");
}

}  // namespace rowcall::tasks
