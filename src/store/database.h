#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

#include "base/error.h"
#include "base/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace rowcall::store {

class Database;

// The store itself has failed, as opposed to something that it was asked about.
class StoreError : public Error {
 public:
  using Error::Error;
};

// A statement being stepped through. Its columns are read from left to right.
class Rows {
 public:
  Rows(Rows&& other) noexcept;
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  bool next();

  template <typename... Values>
  void read(Values&... values) {
    (read_one(values), ...);
  }
  template <typename Value>
  Value get() {
    Value value{};
    read_one(value);
    return value;
  }

 private:
  friend class Database;
  Rows(Database& database, const char* sql);

  template <typename Value>
  void read_one(std::optional<Value>& value) {
    value = skip_null() ? std::nullopt : std::optional(get<Value>());
  }
  template <typename Value>
  void read_one(Value& value) {
    value = static_cast<Value>(read_integer());
  }
  void read_one(std::string& value);
  std::int64_t read_integer();
  bool skip_null();

  template <typename Value>
  void bind(const std::optional<Value>& value) {
    value ? bind(*value) : void(++bound_);
  }
  template <typename Value>
    requires std::is_integral_v<Value> || std::is_enum_v<Value>
  void bind(Value value) {
    bind_integer(static_cast<std::int64_t>(value));
  }
  void bind(std::string_view text);
  void bind_integer(std::int64_t value);

  Database& database_;
  const char* sql_;
  sqlite3_stmt* statement_ = nullptr;
  int bound_ = 0;
  int column_ = 0;
};

// A SQLite connection for one thread at a time. Failures are Errors that name the file and say what to do.
// Statements are prepared once and found again by their address, so each must be a string literal.
class Database {
 public:
  explicit Database(fs::path file);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, sql);
    (rows.bind(values), ...);
    return rows;
  }
  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }
  template <typename... Values>
  std::int64_t insert(const char* sql, const Values&... values) {
    run(sql, values...);
    return last_inserted_id();
  }
  // The first column of the first row.
  template <typename Value, typename... Values>
  std::optional<Value> find(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.get<std::optional<Value>>() : std::nullopt;
  }
  void run_script(const std::string& sql);

  void copy_to(const fs::path& file);
  bool in_transaction() const;
  // Closing normally folds the log into the file, which must not happen to a file that was refused.
  void leave_untouched();
  const fs::path& file() const { return file_; }

 private:
  friend class Rows;
  [[noreturn]] void fail(int status) const;
  std::int64_t last_inserted_id() const;

  fs::path file_;
  sqlite3* connection_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> idle_;
};

}  // namespace rowcall::store
