// SQLite. Any of its columns can hold any value, so one that does not fit the declared type is an error.
#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/format.h>
#include <re2/re2.h>
#include <sqlite3.h>

#include "sql/values/datetime.h"
#include "warehouse/databases/drivers.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;
using Tests = RemoteColumn::Tests;

struct Release {
  void operator()(sqlite3* database) const { sqlite3_close_v2(database); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  void operator()(char* text) const { sqlite3_free(text); }
};
template <typename Thing>
using Owned = std::unique_ptr<Thing, Release>;

// Nothing if only its values can tell.
std::optional<RemoteColumn> declared_column(const std::string& name, const std::string& type, const Source& source) {
  static const RE2 decimal(R"((?:DECIMAL|NUMERIC)\s*\(\s*(\d{1,3})\s*(?:,\s*(\d{1,3})\s*)?\))");
  const auto has = [&](const char* word) { return type.find(word) != std::string::npos; };
  if (has("INT") || type == "BYTE") return RemoteColumn{name, Kind::int64, Tests::all};
  if (has("CHAR") || has("CLOB") || has("TEXT")) return RemoteColumn{name, Kind::string, Tests::equality};
  if (has("BLOB") || has("BINARY")) return RemoteColumn{name, Kind::binary};
  if (has("REAL") || has("FLOA") || has("DOUB")) return RemoteColumn{name, Kind::float64};
  if (has("BOOL") || type == "BIT(1)") return RemoteColumn{name, Kind::boolean};
  if (type == "DATE") return RemoteColumn{name, Kind::date};
  if (has("DATETIME") || has("TIMESTAMP"))
    return RemoteColumn{name, source.flag("preferTimestampNTZ", false) ? Kind::timestamp_ntz : Kind::timestamp};
  int precision = 0;
  std::string scale;
  if (!RE2::FullMatch(type, decimal, &precision, &scale)) return std::nullopt;
  return RemoteColumn{name, decimal_column(name, precision, static_cast<int>(parse_integer(scale).value_or(0))).type};
}

Value value_of(sqlite3_stmt* statement, int index, const RemoteColumn& column) {
  const int held = sqlite3_column_type(statement, index);
  const sql::Type& type = column.type;
  if (held == SQLITE_NULL) return {};
  if (type.is(Kind::int64) && held == SQLITE_INTEGER) return Value::of_integer(sqlite3_column_int64(statement, index));
  if (type.is(Kind::float64) && held <= SQLITE_FLOAT) return Value::of_real(sqlite3_column_double(statement, index));
  const auto* bytes = static_cast<const char*>(held == SQLITE_BLOB ? sqlite3_column_blob(statement, index)
                                                                   : sqlite3_column_text(statement, index));
  const std::string_view text(bytes, sqlite3_column_bytes(statement, index));
  if (held == SQLITE_BLOB && !type.is(Kind::binary)) throw unfit_value(column, "a BLOB");
  if (type.is(Kind::int64)) throw unfit_value(column, fmt::format("'{}'", printable(first_characters(text, 60))));
  // Programs store times as seconds, as milliseconds and as Julian days.
  if (type.is_datetime() && held != SQLITE_TEXT)
    throw unfit_value(column, fmt::format("the number {} in the place of a time's text", text));
  return parse_value(text, column);
}

class Sqlite final : public Client {
 public:
  explicit Sqlite(const Source& source) : source_(source) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(
        source.database.c_str(), &opened,
        SQLITE_OPEN_NOFOLLOW | (source.may_write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY),
        nullptr);
    database_.reset(opened);
    if (status != SQLITE_OK) throw connection_error(sqlite3_errstr(status));
    sqlite3_limit(get(), SQLITE_LIMIT_ATTACHED, 0);                 // No statement may name another file.
    sqlite3_db_config(get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);  // Or a column that has gone would be a string.
    sqlite3_busy_handler(get(), wait_for_lock, this);
    sqlite3_progress_handler(
        get(), 10'000, [](void* self) { return static_cast<Sqlite*>(self)->is_interrupted_ ? 1 : 0; }, this);
    if (source.flag("foreign_keys", false)) execute("PRAGMA foreign_keys = ON");
  }

  void execute(const std::string& statement) override {
    check(sqlite3_exec(get(), statement.c_str(), nullptr, nullptr, nullptr));
  }

  std::vector<RemoteColumn> describe(const std::string& query) override {
    const Owned<sqlite3_stmt> statement = prepare(query);
    std::vector<RemoteColumn> columns;
    std::map<int, int> widest;  // For each column with no declared type. SQLite numbers its types from narrow to wide.
    for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
      const std::string name = sqlite3_column_name(statement.get(), i);
      const char* type = sqlite3_column_decltype(statement.get(), i);
      const auto column = declared_column(name, to_upper(type == nullptr ? "" : type), source_);
      columns.push_back(column.value_or(RemoteColumn{name}));
      if (!column) widest[i] = 0;
    }
    while (!widest.empty() && check(sqlite3_step(statement.get()))) {
      for (auto& [index, type] : widest)
        type = std::max(type, sqlite3_column_type(statement.get(), index) % SQLITE_NULL);
    }
    constexpr std::array kinds{Kind::string, Kind::int64, Kind::float64, Kind::string, Kind::binary};
    for (const auto& [index, type] : widest) columns[index].type = kinds.at(type);
    return columns;
  }

  void open(const std::string& query, const std::vector<RemoteColumn>& columns) override {
    rows_ = prepare(query);
    columns_ = &columns;
  }

  bool next(std::vector<Value>& row) override {
    if (!check(sqlite3_step(rows_.get()))) return rows_.reset(), false;
    for (int i = 0; i < std::ssize(row); ++i) row[i] = value_of(rows_.get(), i, (*columns_)[i]);
    return true;
  }

  std::string quote(std::string_view text) override {
    std::vector<std::string> parts = split(text, '\0');
    for (std::string& part : parts) {
      const Owned<char> quoted(sqlite3_mprintf("%Q", part.c_str()));
      if (!quoted) throw std::bad_alloc();
      part = quoted.get();
    }
    return parts.empty() ? "''" : parts.size() == 1 ? parts[0] : "(" + join(parts, " || char(0) || ") + ")";
  }

  bool is_alive() override { return !is_interrupted_; }
  void interrupt() noexcept override { is_interrupted_ = true; }

 private:
  sqlite3* get() const { return database_.get(); }

  static int wait_for_lock(void* self, int tries) {
    constexpr int tries_max = 3000;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return tries < tries_max && !static_cast<Sqlite*>(self)->is_interrupted_ ? 1 : 0;
  }

  // Gives whether there is a row.
  bool check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
      throw database_error(sqlite3_errmsg(get()));
    return status == SQLITE_ROW;
  }

  Owned<sqlite3_stmt> prepare(const std::string& query) const {
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    check(sqlite3_prepare_v2(get(), query.c_str(), -1, &prepared, &rest));
    Owned<sqlite3_stmt> statement(prepared);
    if (!statement || !trim(rest).empty()) throw database_error("a query must be one statement");
    return statement;
  }

  const Source source_;
  std::atomic<bool> is_interrupted_ = false;
  Owned<sqlite3> database_;
  Owned<sqlite3_stmt> rows_;
  const std::vector<RemoteColumn>* columns_ = nullptr;
};

}  // namespace

std::unique_ptr<Client> connect_sqlite(const Source& source) { return std::make_unique<Sqlite>(source); }

}  // namespace rowcall::warehouse
