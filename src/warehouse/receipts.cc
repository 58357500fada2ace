#include "warehouse/receipts.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "sql/plan/literals.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {

using sql::Kind;
using sql::string_sql;
using sql::Value;

namespace {

Value number_of(std::uint64_t value) { return Value::of_integer(static_cast<std::int64_t>(value)); }

Value unless_empty(const std::string& text) { return text.empty() ? Value{} : Value::of_text(text); }

void change(Database& database, const std::string& statement) {
  Connection connection(database);
  connection.begin();
  connection.run(statement);
  connection.commit();
}

void check_none_in_doubt(Database& database, const std::string& key) {
  const std::string query = "SELECT target FROM receipts WHERE draft LIKE 'in doubt%' AND key = " + string_sql(key);
  for (const Row& row : Connection(database).rows(query, {Kind::string})) {
    throw Error("CANNOT_RESUME",
                fmt::format("A write to {} was cut off, and there is no telling whether it took effect.", row[0].text),
                {}, "Check what it holds, then repair the task.");
  }
}

}  // namespace

void Receipts::load(Database& database) {
  const std::scoped_lock lock(mutex_);
  keys_.clear();
  for (const Row& row : Connection(database).rows("SELECT DISTINCT key FROM receipts", {Kind::string}))
    keys_.insert(row[0].text);
}

std::size_t Receipts::key_count() const {
  const std::scoped_lock lock(mutex_);
  return keys_.size();
}

std::vector<std::string> Receipts::keys() const {
  const std::scoped_lock lock(mutex_);
  return {keys_.begin(), keys_.end()};
}

bool Receipts::has(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return keys_.contains(key);
}

std::optional<Receipt> Receipts::latest(Database& database, const std::string& key) {
  check_none_in_doubt(database, key);
  std::optional<Receipt> found;
  const auto take = [&](const Row& row) {
    if (!found) {
      found = {static_cast<std::uint64_t>(row[0].integer), static_cast<std::size_t>(row[1].integer),
               static_cast<std::size_t>(row[2].integer), read_session(row[3].text)};
      if (!row[4].is_null) found->session.script = read_script(row[4].text);
    }
    const auto lacks_rows = [](const sql::Frame& frame) { return frame.rows_have_receipt && !frame.rows; };
    sql::ScriptState& script = found->session.script;
    if (!row[5].is_null && std::ranges::any_of(script.frames, lacks_rows)) read_rows(row[5].text, script);
    if (!row[6].is_null && !found->result) found->result = read_table(row[6].text);
    return true;
  };
  Connection(database).read(
      fmt::format("SELECT * EXCLUDE (key) FROM receipts WHERE key = {} ORDER BY number DESC", string_sql(key)),
      {columns().begin() + 1, columns().end()}, take);
  return found;
}

std::vector<JournalPage> Receipts::pages(Database& database, const std::string& key) {
  check_none_in_doubt(database, key);
  const std::string query = fmt::format(
      "SELECT number, page FROM receipts WHERE key = {} AND page IS NOT NULL ORDER BY number", string_sql(key));
  return sql::mapped(Connection(database).rows(query, {Kind::int64, Kind::string}),
                     [](const Row& row) { return JournalPage{static_cast<std::size_t>(row[0].integer), row[1].text}; });
}

std::vector<Written> Receipts::written(Database& database, const std::string& key) {
  const std::string query =
      "SELECT target, count(*), sum(changed)::BIGINT FROM receipts WHERE key = " + string_sql(key) +
      " AND target IS NOT NULL GROUP BY target ORDER BY min(number)";
  return sql::mapped(Connection(database).rows(query, {Kind::string, Kind::int64, Kind::int64}), [](const Row& row) {
    return Written{row[0].text, row[1].int64(), row[2].is_null ? std::nullopt : std::optional(row[2].int64())};
  });
}

bool Receipts::has_draft(Database& database, const std::string& draft) {
  return !Connection(database)
              .rows("SELECT key FROM receipts WHERE draft = " + string_sql(draft), {Kind::string})
              .empty();
}

Row Receipts::issue(const std::string& key, const Receipt& receipt, const Effect& effect) {
  const sql::ScriptState& script = receipt.session.script;
  return completed({Value::of_text(key), number_of(receipt.script_hash), number_of(receipt.number),
                    number_of(receipt.statements_done), Value::of_text(stored_form(receipt.session)),
                    script.is_running() ? Value::of_text(stored_form(script)) : Value{},
                    unless_empty(stored_new_rows(script).value_or("")),
                    receipt.result ? Value::of_text(stored_form(*receipt.result)) : Value{}},
                   {}, effect);
}

Row Receipts::issue(const std::string& key, JournalPage page, const Effect& effect) {
  return completed({Value::of_text(key), {}, number_of(page.number), {}, {}, {}, {}, {}},
                   Value::of_text(std::move(page.sealed)), effect);
}

Row Receipts::completed(Row start, Value page, const Effect& effect) {
  start.push_back(std::move(page));
  start.push_back(unless_empty(effect.target));
  start.push_back(effect.rows ? Value::of_integer(*effect.rows) : Value{});
  start.push_back(unless_empty(effect.draft));
  const std::scoped_lock lock(mutex_);
  keys_.insert(start.front().text);
  return start;
}

void Receipts::add(Connection& connection, std::vector<Row> issued) {
  append_rows(connection, "receipts", columns(), std::move(issued));
}

void Receipts::commit(Database& database, const Row& issued) {
  Connection connection(database);
  connection.begin();
  add(connection, {issued});
  connection.commit();
}

void Receipts::doubt_draft(Database& database, const std::string& draft) {
  change(database, "UPDATE receipts SET draft = 'in doubt' WHERE draft = " + string_sql(draft));
}

std::string Receipts::doubtful_draft() { return "in doubt " + random_uuid(); }

void Receipts::settle_draft(Database& database, const std::string& draft) {
  change(database, "UPDATE receipts SET draft = NULL WHERE draft = " + string_sql(draft));
}

void Receipts::withdraw_draft(Database& database, const std::string& draft) {
  change(database, "DELETE FROM receipts WHERE draft = " + string_sql(draft));
}

const std::vector<sql::Field>& Receipts::columns() {
  static const std::vector<sql::Field> all{{"key", Kind::string},       {"script_hash", Kind::int64},
                                           {"number", Kind::int64},     {"statements_done", Kind::int64},
                                           {"session", Kind::string},   {"script", Kind::string},
                                           {"loop_rows", Kind::string}, {"result", Kind::string},
                                           {"page", Kind::string},      {"target", Kind::string},
                                           {"changed", Kind::int64},    {"draft", Kind::string}};
  return all;
}

void Receipts::forget(Database& database, const std::vector<std::string>& keys) {
  if (keys.empty()) return;
  // One string is far quicker for DuckDB to read than thousands.
  change(database, fmt::format("DELETE FROM receipts WHERE hex(key) IN (SELECT unnest(string_split('{}', ' ')))",
                               join(sql::mapped(keys, sql::to_hex), " ")));
  const std::scoped_lock lock(mutex_);
  for (const std::string& key : keys) keys_.erase(key);
}

}  // namespace rowcall::warehouse
