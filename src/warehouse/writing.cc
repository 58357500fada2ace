#include "warehouse/writing.h"

#include <algorithm>

#include "base/optimisations.h"
#include "warehouse/delta/commit.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/small_merge.h"

namespace rowcall::warehouse {
namespace {

std::vector<Runnable> steps_of(const Storage::Lease& lease, const Planned& planned, bool are_prepared,
                               std::int64_t stamp) {
  return sql::mapped(planned.plan->steps,
                     [&](const sql::NodePtr& step) { return Runnable(lease, planned, step, are_prepared, stamp); });
}

}  // namespace

void run_steps(const std::vector<Runnable>& steps, Write& write, Connection& connection, const std::stop_token& stop) {
  const Millis start = now_ms();
  write.figures.clear();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (const auto* tally = std::get_if<sql::logical::Tally>(&write.plan.steps[i]->op)) {
      const Row counts = connection.rows(steps[i].printed, std::vector(tally->width, sql::Kind::int64), stop)[0];
      std::ranges::transform(counts, std::back_inserter(write.figures), &sql::Value::int64);
    } else {
      write.figures.push_back(connection.run(steps[i].printed, stop));
    }
  }
  write.time_taken = now_ms() - start;
}

std::int64_t Writing::most_rows() const { return write.figures.empty() ? 0 : std::ranges::max(write.figures); }

bool Writing::commit_alone(const std::stop_token& stop) {
  const std::vector<Runnable> steps = steps_of(lease, planned, false, write.stamp);
  Connection connection(lease->database);
  connection.begin();
  try {
    lease->group_commit.timed(*planned.plan, [&] { run_steps(steps, write, connection, stop); });
  } catch (const Error& error) {
    if (error.problem().code == "DISK_FULL") lease->database.give_up(error.problem());
    throw;
  }
  if (planned.plan->writes_folder() && !is_empty(planned.plan->commits[0], write))
    return commit_to_folder(*this, connection, stop);
  if (most_rows() >= large_write_rows) lease->database.sync_ahead();
  if (stop.stop_requested()) throw canceled();
  if (const auto receipt = issue_receipt(write.figures, "")) Receipts::add(connection, {*receipt});
  storage.commit(lease, connection, write);
  return true;
}

bool Writing::commit_in_group(const sql::Arguments& arguments, const std::stop_token& stop) {
  const sql::Plan& plan = *planned.plan;
  // A group's writes are quick, so their rows are few.
  const bool is_small_merge = plan.small_merge && takes(Optimisation::small_merges);
  const auto runnable = [&](const Planned& given) {
    return is_small_merge ? std::vector{Runnable(lease, given, plan.small_merge->fates, true)}
                          : steps_of(lease, given, true, write.stamp);
  };
  std::vector<Runnable> steps = runnable(planned);
  const auto in_turn = [&](Connection& connection, const std::stop_token& interruption) {
    if (interruption.stop_requested()) throw canceled();
    // current_timestamp must be later than that of the writes before it.
    if (plan.parameters->reads_time()) {
      auto values = plan.parameters->values_for(arguments, now_micros());
      if (!values) throw canceled();
      steps = runnable({planned.plan, planned.version, *std::move(values), planned.is_reused});
    }
    if (!is_small_merge) return run_steps(steps, write, connection, interruption);
    const Millis start = now_ms();
    run_small_merge(connection, lease->registry, steps[0].printed, write, interruption);
    write.time_taken = now_ms() - start;
  };
  return lease->group_commit.commit({write, in_turn, [&] { return issue_receipt(write.figures, ""); }}, stop);
}

}  // namespace rowcall::warehouse
