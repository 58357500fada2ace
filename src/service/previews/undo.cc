#include "service/previews/undo.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "service/storage/existing.h"
#include "service/views/run_view.h"
#include "sql/quoting.h"

namespace rowcall::service {
namespace {

void check_has_ended(const store::RunRecord& run) {
  if (engine::has_ended(run.state.state)) return;
  throw UsageError("RUN_ACTIVE", fmt::format("run {} has not ended, so it cannot be undone", run.id), {},
                   "wait for it, or cancel it");
}

void add_children(store::Store& store, const store::TaskRecord& task, std::optional<Index> only, std::set<Id>& found) {
  const auto add = [&](const store::AttemptRecord& attempt) {
    if (!attempt.child_run_id || !found.insert(*attempt.child_run_id).second) return;
    if (const auto child = store.find_run(*attempt.child_run_id)) check_has_ended(*child);
    for (const store::TaskRecord& inner : store.tasks(*attempt.child_run_id))
      add_children(store, inner, std::nullopt, found);
  };
  if (only || !task.nested_key)
    return void(std::ranges::for_each(store.attempts(task.id, only.value_or(engine::whole_task)), add));
  constexpr int page_size = 1000;
  for (auto page = store.attempts_from(task.id, 0, 0, page_size); !page.empty();
       page = store.attempts_from(task.id, page.back().first, page.back().second.number + 1, page_size)) {
    for (const auto& [index, attempt] : page) add(attempt);
  }
}

TaskView only_loop(const RunView& run) {
  std::vector<TaskView> loops = run.tasks();
  std::erase_if(loops, [](const TaskView& task) { return !task.nested_key; });
  if (loops.size() == 1) return loops[0];
  throw UsageError("INVALID_USAGE", fmt::format("run {} has {}, so the iteration needs a task", run.id,
                                                counted(std::ssize(loops), "loop")));
}

}  // namespace

Undo::Undo(const Reading& reading, const UndoRequest& request)
    : run_id_(request.run_id), statement_(fmt::format("UNDO RUN {}", run_id_)) {
  const RunView run(reading, run_id_);
  check_has_ended(run);
  std::vector<TaskView> tasks = run.tasks();
  if (request.iteration) {
    tasks = {request.task_key ? run.loop(*request.task_key) : only_loop(run)};
    tasks[0].iteration(*request.iteration);
  } else if (request.task_key) {
    tasks = {run.task(*request.task_key)};
  }
  if (request.task_key || request.iteration) statement_ += " TASK " + sql::quoted_string(tasks[0].key);
  if (request.iteration) statement_ += fmt::format(" ITERATION {}", *request.iteration);
  std::set<Id> children;
  for (const TaskView& task : tasks) add_children(reading.store, task, request.iteration, children);
  for (const Id child : children) statement_ += fmt::format(", RUN {}", child);
}

std::vector<Undo::TableChange> Undo::preview(warehouse::Warehouse& warehouse, const std::stop_token& stop) const {
  const std::optional<Table> result =
      warehouse.connect()->execute({statement_ + " DRY RUN"}, {SIZE_MAX, SIZE_MAX}, stop);
  std::vector<TableChange> tables;
  for (const std::string& text : result->rows) {
    const Json row = parse_json(text);
    const auto known = [&]<typename Value>(const char* key, const Value& /*of_its_type*/) {
      return row[key].is_null() ? std::nullopt : std::optional(row[key].get<Value>());
    };
    tables.push_back({row["table"], row["writes"], known("rows_to_remove", std::int64_t{}),
                      known("rows_to_restore", std::int64_t{}), known("obstacle", std::string())});
  }
  std::ranges::sort(tables, {}, &TableChange::table);
  return tables;
}

void Undo::carry_out(warehouse::Warehouse& warehouse, const std::stop_token& stop) const try {
  warehouse.connect()->execute({statement_}, {}, stop);
} catch (const Error& error) {
  throw Error(error.problem().code, error.problem().message, {},
              error.problem().hint);  // The statement is not the user's.
}

Json Undo::json(const std::vector<TableChange>& tables, bool is_dry_run) const {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json listed = Json::array();
  for (const TableChange& each : tables) {
    listed.push_back({{"table", each.table},
                      {"writes", each.writes},
                      {"rows_to_remove", or_null(each.rows_to_remove)},
                      {"rows_to_restore", or_null(each.rows_to_restore)},
                      {"obstacle", or_null(each.obstacle)}});
  }
  return {{"run_id", run_id_}, {"dry_run", is_dry_run}, {"tables", std::move(listed)}};
}

}  // namespace rowcall::service
