#pragma once

#include <map>
#include <mutex>

#include "warehouse/duckdb/database.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

// The scans and the callers' functions that DuckDB's SQL names by a number.
class Registry {
 public:
  // A result for each struct of arguments.
  using Compute = std::function<std::vector<sql::Value>(const std::vector<sql::Value>&)>;

  struct Entry final : sql::Provider {
    std::int64_t number = 0;
    TableProviderPtr table;
    sql::Narrowing narrowing;
    decltype(UserFunction::compute) compute;
    Compute compute_values;  // In the place of `compute`.

    // What DuckDB takes after FROM.
    std::string scan_sql() const { return "scan(" + std::to_string(number) + ")"; }
  };
  // It stays registered for as long as it lives.
  using EntryPtr = std::shared_ptr<const Entry>;

  EntryPtr add_scan(TableProviderPtr table, sql::Narrowing narrowing = {});
  sql::ObjectPtr add_function(const UserFunction& function, Compute compute_values = {});
  EntryPtr at(std::int64_t number);
  // Adds the table function `scan`.
  void register_in(Database& database);

 private:
  EntryPtr add(Entry entry);

  std::mutex mutex_;
  std::map<std::int64_t, std::weak_ptr<const Entry>> entries_;
  std::int64_t next_number_ = 0;
};

}  // namespace rowcall::warehouse
