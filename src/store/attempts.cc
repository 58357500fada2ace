#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_text.h"
#include "base/limits.h"
#include "store/columns.h"
#include "store/store.h"

namespace rowcall::store {
namespace {

// Rows are kept as strings inside the document, so that reading it back cannot round their numbers.
std::string encode_table(const Table& table) {
  std::vector<std::string> columns;
  std::vector<std::string> rows;
  columns.reserve(table.columns.size());
  rows.reserve(table.rows.size());
  for (const Column& column : table.columns)
    columns.push_back(json_array({json_quote(column.name), json_quote(column.type)}));
  for (const std::string& row : table.rows) rows.push_back(json_quote(row));
  return fmt::format(R"({{"columns":{},"rows":{}{}}})", json_array(columns), json_array(rows),
                     table.cut ? R"(,"cut":true)" : "");
}

std::string encode_shown(const model::Shown& shown) {
  if (const auto* displayed = std::get_if<model::Displayed>(&shown)) {
    return fmt::format(R"({{"type":{},"text":{},"content":{}}})", json_quote(displayed->type),
                       json_quote(displayed->text), json_quote(displayed->content));
  }
  const auto* printed = std::get_if<model::Printed>(&shown);
  if (printed == nullptr) return encode_table(std::get<Table>(shown));
  return fmt::format(R"({{"{}":{}}})", printed->is_stderr ? "stderr" : "stdout", json_quote(printed->text));
}

model::Shown decode_shown(const Json& json) {
  if (json.contains("stdout")) return model::Printed{json["stdout"], false};
  if (json.contains("stderr")) return model::Printed{json["stderr"], true};
  if (json.contains("type")) return model::Displayed{json["type"], json["text"], json["content"]};
  Table table{.rows = json.at("rows"), .cut = json.contains("cut")};
  for (const Json& column : json.at("columns")) table.columns.push_back({column.at(0), column.at(1)});
  return table;
}

}  // namespace

Id Store::next_attempt_id() {
  if (!last_attempt_id_)
    last_attempt_id_ = database_.find<Id>("SELECT seq FROM sqlite_sequence WHERE name = 'attempts'").value_or(0);
  return ++*last_attempt_id_;
}

void Store::start_attempt(Id task_id, Index index, const AttemptRecord& attempt, const model::Arguments& arguments) {
  database_.run(
      "INSERT INTO attempts (id, task_id, position, number, pass, state, start_time, arguments) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      attempt.id, task_id, index, attempt.number, attempt.pass, attempt.state, attempt.start_time, encode(arguments));
}

void Store::set_child_run(Id attempt_id, Id child_run_id) {
  database_.run("UPDATE attempts SET child_run_id = ? WHERE id = ?", child_run_id, attempt_id);
}

std::optional<std::pair<Id, Index>> Store::caller_of_child(Id run_id, Id child_run_id) {
  Rows rows = database_.query(
      "SELECT t.id, a.position FROM tasks t JOIN attempts a ON a.task_id = t.id WHERE t.run_id = ? AND a.child_run_id "
      "= ?",
      run_id, child_run_id);
  if (!rows.next()) return std::nullopt;
  std::pair<Id, Index> caller;
  rows.read(caller.first, caller.second);
  return caller;
}

void Store::mark_canceled(Id task_id, Index index) {
  database_.run("UPDATE attempts SET is_canceled = 1 WHERE task_id = ? AND position = ? AND state = ?", task_id, index,
                engine::State::running);
}

void Store::add_sent_write(Id attempt_id, const std::string& target) {
  std::vector<Written> sent;
  decode(database_.find<std::string>("SELECT written FROM attempts WHERE id = ?", attempt_id).value_or("[]"), sent);
  if (std::ranges::count(sent, target, &Written::target) > 0) return;
  sent.push_back({.target = target, .is_certain = false});
  database_.run("UPDATE attempts SET written = ? WHERE id = ?", encode(sent), attempt_id);
}

void Store::end_attempt(Id task_id, const AttemptRecord& attempt, const model::Output& output, const TextMap& values) {
  std::vector<std::string> cells;
  for (const model::CellOutput& cell : output.cells) {
    std::vector<std::string> shown;
    shown.reserve(cell.shown.size());
    for (const auto& each : cell.shown) shown.push_back(encode_shown(each));
    std::string& text = cells.emplace_back(R"({"shown":)" + json_array(shown));
    for (const auto& [name, value] :
         {std::pair{"language", &cell.language}, {"title", &cell.title}, {"error", &cell.error}}) {
      if (!value->empty()) text += fmt::format(R"(,"{}":{})", name, json_quote(*value));
    }
    if (!cell.source.empty()) {
      const auto hash = static_cast<std::int64_t>(stable_hash(cell.source));
      database_.run("INSERT OR IGNORE INTO cell_sources VALUES (?, ?, ?)", task_id, hash, cell.source);
      text += fmt::format(R"(,"source":{})", hash);
    }
    if (attempt.error && cell.number > 0)  // Only an error is ever placed in a cell.
      text += fmt::format(R"(,"start":[{},{},{}])", cell.number, json_quote(cell.start.file), cell.start.line);
    text += '}';
  }
  const auto error = [&](std::string Failure::* part) {
    return attempt.error ? std::optional<std::string_view>(*attempt.error.*part) : std::nullopt;
  };
  database_.run(
      "UPDATE attempts SET state = ?, end_time = ?, list_id = ?, error_code = ?, error_message = ?, error_place = ?, "
      "error_pattern = nullif(?, ''), result = ?, output = ?, written = iif(?1 = 3, NULL, coalesce(?, written)) WHERE "
      "id = ?",
      attempt.state, attempt.end_time, attempt.list_id, error(&Failure::code), error(&Failure::message),
      error(&Failure::place), error(&Failure::pattern), output.result,
      fmt::format(R"({{"cells":{}{}}})", json_array(cells), output.cut ? R"(,"cut":true)" : ""),
      attempt.written.empty() ? std::nullopt : std::optional(encode(attempt.written)), attempt.id);
  for (const auto& [name, json] : values)
    database_.run("INSERT INTO task_values VALUES (?, ?, ?)", attempt.id, name, json);
}

std::optional<AttemptRecord> Store::find_attempt(Id task_id, Index index, int number) {
  Rows rows =
      database_.query("SELECT " ATTEMPT_COLUMNS " FROM attempts a WHERE task_id = ? AND position = ? AND number = ?",
                      task_id, index, number);
  return rows.next() ? read_attempt(rows) : std::nullopt;
}

std::vector<AttemptRecord> Store::attempts(Id task_id, Index index) {
  Rows rows = database_.query(
      "SELECT " ATTEMPT_COLUMNS " FROM attempts a WHERE task_id = ? AND position = ? ORDER BY number", task_id, index);
  std::vector<AttemptRecord> attempts;
  while (rows.next()) attempts.push_back(read_attempt(rows).value());
  return attempts;
}

std::vector<std::pair<Index, AttemptRecord>> Store::attempts_from(Id task_id, Index index, int number, int limit) {
  Rows rows = database_.query("SELECT position, " ATTEMPT_COLUMNS
                              " FROM attempts a "
                              "WHERE task_id = ? AND (position, number) >= (?, ?) ORDER BY position, number LIMIT ?",
                              task_id, index, number, limit);
  std::vector<std::pair<Index, AttemptRecord>> attempts;
  while (rows.next()) {
    const auto position = rows.get<Index>();
    attempts.emplace_back(position, read_attempt(rows).value());
  }
  return attempts;
}

model::Arguments Store::arguments(Id attempt_id) {
  model::Arguments arguments;
  decode(database_.find<std::string>("SELECT arguments FROM attempts WHERE id = ?", attempt_id).value(), arguments);
  return arguments;
}

model::Output Store::output(Id attempt_id) {
  Rows rows = database_.query(
      "SELECT task_id, list_id, result, output FROM attempts WHERE id = ? AND output IS NOT NULL", attempt_id);
  model::Output output;
  if (!rows.next()) return output;
  const auto task_id = rows.get<Id>();
  const auto list_id = rows.get<std::optional<Id>>();
  rows.read(output.result);
  const Json json = parse_json(rows.get<std::string>());
  output.cut = json.contains("cut");
  for (const Json& stored : json.at("cells")) {
    model::CellOutput& cell = output.cells.emplace_back();
    cell.language = stored.value("language", "");
    cell.title = stored.value("title", "");
    cell.error = stored.value("error", "");
    if (const auto start = stored.find("start"); start != stored.end()) {
      cell.number = start->at(0);
      cell.start = {start->at(1), start->at(2)};
    }
    if (stored.contains("source")) {
      cell.source = database_
                        .find<std::string>("SELECT text FROM cell_sources WHERE task_id = ? AND hash = ?", task_id,
                                           stored["source"].get<std::int64_t>())
                        .value();
    }
    for (const Json& shown : stored.at("shown")) cell.shown.push_back(decode_shown(shown));
  }
  if (Table* table = list_id ? last_table(output) : nullptr) {
    table->rows = list_items(*list_id, limits::output_table_rows);
    table->cut |= list(*list_id).size > std::ssize(table->rows);
  }
  return output;
}

std::optional<std::string> Store::task_value(Id attempt_id, std::string_view name) {
  return database_.find<std::string>("SELECT json FROM task_values WHERE attempt_id = ? AND name = ?", attempt_id,
                                     name);
}

std::vector<Problem> Store::kinds_of_error(Id run_id, int pass) {
  Rows rows = database_.query(
      "SELECT a.error_code, min(a.error_message) FROM tasks t JOIN attempts a ON a.task_id = t.id "
      "WHERE t.run_id = ? AND t.state = ? AND a.pass = ? AND a.error_code IS NOT NULL GROUP BY 1",
      run_id, engine::State::failed, pass);
  std::vector<Problem> errors;
  while (rows.next()) {
    Problem& error = errors.emplace_back();
    rows.read(error.code, error.message);
  }
  return errors;
}

bool Store::attempt_is_over(Id run_id, std::string_view task_key, Index index, int number) {
  const auto task_id = database_.find<Id>("SELECT id FROM tasks WHERE run_id = ? AND key = ?", run_id, task_key);
  if (!task_id) return true;  // The run was deleted.
  const auto attempt = find_attempt(*task_id, index, number);
  return attempt && engine::has_ended(attempt->state);
}

}  // namespace rowcall::store
