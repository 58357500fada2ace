#pragma once

#include <algorithm>

#include "sql/script/runner.h"
#include "sql/syntax/statements.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/planned_query.h"

// A script as a session takes it: parsed, with errors placed in its text, and run statement by statement.
namespace rowcall::warehouse {

using Fetch = std::function<void(const PlannedQuery&)>;

struct Parsed {
  sql::Arguments arguments;
  PlanCache::Statements statements;
};

Parsed parse(Storage& storage, const Script& script);
// Throws Error unless there is exactly one.
const sql::Statement& only_statement(const Parsed& parsed, const Script& script);

// Gives errors their place in the script.
template <typename Work>
auto located(const Script& script, const sql::Statement& statement, Work work) {
  try {
    return work();
  } catch (const sql::Fault& fault) {
    throw sql::locate(fault.problem(), std::clamp(fault.offset(), statement.offset, statement.end), script.text,
                      script.origin);
  } catch (const Error& error) {
    if (!error.problem().place.file.empty()) throw;
    throw sql::locate(error.problem(), statement.offset, script.text, script.origin);
  }
}

// Runs a script's statements as the session runs any other.
class Host final : public sql::ScriptHost {
 public:
  using Run = std::function<void(const sql::Statement&, const Fetch&)>;

  using Atomically = std::function<void(const std::function<void()>&)>;

  Host(Run run, Atomically atomically, Fetch keep_result, std::stop_token stop)
      : run_(std::move(run)),
        atomically_(std::move(atomically)),
        keep_result_(std::move(keep_result)),
        stop_(std::move(stop)) {}

  void run(const sql::Statement& statement) override { run_(statement, keep_result_); }

  sql::Variable read(const sql::Statement& query, std::size_t most) override {
    sql::Variable rows;
    run_(query, [&](const PlannedQuery& planned) {
      rows = {sql::Type::array(sql::Type::nested(sql::Kind::structure, planned.columns())), sql::Value::of_items({})};
      planned.read([&](const Row& row) {
        rows.value.items.push_back(sql::Value::of_items(row));
        return rows.value.items.size() < most;
      });
    });
    return rows;
  }

  void atomically(const std::function<void()>& work) override { atomically_(work); }

  void throw_if_stopped() override {
    if (stop_.stop_requested()) throw canceled();
  }

 private:
  Run run_;
  Atomically atomically_;
  Fetch keep_result_;
  std::stop_token stop_;
};

}  // namespace rowcall::warehouse
