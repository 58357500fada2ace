#include "warehouse/writing.h"

#include <algorithm>

#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

std::vector<Runnable> steps_of(const Storage::Lease& lease, const Planned& planned, bool are_prepared) {
  return sql::mapped(planned.plan->steps,
                     [&](const sql::NodePtr& step) { return Runnable(lease, planned, step, are_prepared); });
}

std::vector<std::int64_t> run(const std::vector<Runnable>& steps, Connection& connection, const std::stop_token& stop) {
  return sql::mapped(steps, [&](const Runnable& step) { return connection.run(step.printed, stop); });
}

}  // namespace

std::int64_t Writing::most_rows() const { return rows_changed.empty() ? 0 : std::ranges::max(rows_changed); }

void Writing::commit_alone(const std::stop_token& stop) {
  const std::vector<Runnable> steps = steps_of(lease, planned, false);
  Connection connection(lease->database);
  connection.begin();
  try {
    lease->group_commit.timed(*planned.plan, [&] { rows_changed = run(steps, connection, stop); });
  } catch (const Error& error) {
    if (error.problem().code == "DISK_FULL") lease->database.give_up(error.problem());
    throw;
  }
  if (most_rows() >= large_write_rows) lease->database.sync_ahead();
  if (stop.stop_requested()) throw canceled();
  if (const auto receipt = issue_receipt(rows_changed)) Receipts::add(connection, {*receipt});
  has_freed_room = storage.commit(lease, connection, *planned.plan);
}

bool Writing::commit_in_group(const sql::Arguments& arguments, const std::stop_token& stop) {
  const sql::Plan& plan = *planned.plan;
  std::vector<Runnable> steps = steps_of(lease, planned, true);
  const auto in_turn = [&](Connection& connection, const std::stop_token& interruption) {
    if (interruption.stop_requested()) throw canceled();
    // current_timestamp must be later than that of the writes before it.
    if (plan.parameters->reads_time()) {
      auto values = plan.parameters->values_for(arguments, now_micros());
      if (!values) throw canceled();
      steps = steps_of(lease, {planned.plan, planned.version, *std::move(values), planned.is_reused}, true);
    }
    rows_changed = run(steps, connection, interruption);
  };
  return lease->group_commit.commit({plan, in_turn, [&] { return issue_receipt(rows_changed); }}, stop);
}

}  // namespace rowcall::warehouse
