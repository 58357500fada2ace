#include "service/previews/repair_preview.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "service/inputs/loop_rows.h"
#include "service/inputs/upstream.h"
#include "service/repair/repair_choice.h"
#include "service/storage/existing.h"

namespace rowcall::service {
namespace {

std::vector<std::size_t> positions(const engine::Repair& repair) {
  std::vector<std::size_t> chosen;
  chosen.reserve(repair.tasks.size());
  for (const auto& [task, wanted] : repair.tasks) chosen.push_back(task);
  return chosen;
}

class Previewer {
 public:
  Previewer(store::Store& store, const JobVersion& version) : store_(store), version_(version) {}

  std::optional<ChildPreview> child_of(const store::TaskRecord& task, store::Index index,
                                       const engine::Progress& progress) {
    if (!engine::fell_short(progress.state)) return std::nullopt;
    const auto child = child_to_keep(store_, task.id, index);
    if (!child || !version_.jobs.contains(child->job_id) || !engine::has_ended(child->state.state)) return std::nullopt;
    const model::Job& job = *version_.jobs.at(child->job_id);
    const engine::Repair repair = choose_repair(store_, child->id, job, {});
    const std::vector<std::size_t> following = engine::Graph(job).descendants(positions(repair));
    ChildPreview preview{child->id};
    for (std::size_t each = 0; each < job.tasks.size(); ++each) {
      if (repair.tasks.contains(each) || std::ranges::binary_search(following, each))
        preview.task_keys.push_back(job.tasks[each].key);
    }
    return preview;
  }

  // By all of its attempts since the last that succeeded.
  std::vector<Written> written_by(const store::TaskRecord& task, store::Index index) {
    std::vector<Written> all;
    add_written(all, task, index);
    return all;
  }

  void list(TaskPreview& preview, const store::TaskRecord& loop, const std::vector<engine::Iteration>& iterations) {
    for (const auto& [index, progress] : iterations) {
      const auto change = std::ranges::lower_bound(preview.changes, index, {}, &store::RowChange::index);
      if (change != preview.changes.end() && change->index == index) {
        preview.iterations.push_back({index,
                                      *change->after,
                                      change->before ? std::optional(progress.state) : std::nullopt,
                                      {},
                                      written_by(loop, index)});
      } else {
        preview.iterations.push_back({index, store_.input(loop, index), progress.state, child_of(loop, index, progress),
                                      written_by(loop, index)});
      }
    }
  }

  void list_refreshed(TaskPreview& preview, const store::TaskRecord& loop, const model::Task& settings,
                      const std::vector<engine::Iteration>& chosen, std::vector<std::string> items,
                      const store::RunRequest& request) {
    items.resize(std::min(std::ssize(items), request.limit.value_or(std::ssize(items))));
    const model::LoopPolicy& policy = settings.loop()->policy;
    Reconciled reconciled = request.refreshes_chosen_rows ? reconcile_chosen(store_, loop, policy, items, chosen)
                                                          : reconcile(store_, loop, policy, items, true);
    std::map<store::Index, engine::Iteration> to_run;
    for (const auto& iterations : {reconciled.rows.to_run, chosen}) {
      for (const engine::Iteration& iteration : iterations) to_run.emplace(iteration.index, iteration);
    }
    for (const engine::Iteration& iteration : reconciled.rows.removed) to_run.erase(iteration.index);
    preview.changes = std::move(reconciled.changes);
    for (const auto& [index, iteration] : to_run) list(preview, loop, {iteration});
  }

 private:
  void add_written(std::vector<Written>& all, const store::TaskRecord& task, store::Index index) {
    std::set<store::Id> children;
    const std::vector<store::AttemptRecord> attempts = store_.attempts(task.id, index);
    for (const store::AttemptRecord& attempt : attempts | std::views::reverse) {
      if (attempt.state == engine::State::success) break;
      for (const Written& each : attempt.written) add_to(all, each);
      if (attempt.child_run_id) children.insert(*attempt.child_run_id);
    }
    for (const store::Id child : children) {
      for (const store::TaskRecord& inner : store_.tasks(child)) {
        if (!inner.nested_key) add_written(all, inner, engine::whole_task);
        if (!inner.nested_key || !engine::has_ended(inner.state.progress.state)) continue;
        for (const engine::Iteration& iteration : store_.iterations_short(inner))
          add_written(all, inner, iteration.index);
      }
    }
  }

  store::Store& store_;
  const JobVersion& version_;
};

}  // namespace

std::vector<TaskPreview> preview_repair(const Reading& reading, store::RunRecord run, const JobVersion& version,
                                        const RepairRequest& request, Lookups& lookups) {
  store::Store& store = reading.store;
  const model::Job& job = version.job();
  const engine::Graph graph(job);
  const engine::Repair repair = choose_repair(store, run.id, job, request);
  const std::vector<store::TaskRecord> records = records_for(store, run.id, job);
  run.request.repair_parameters = request.parameters;
  run.request.repair_task_parameters = request.task_parameters;
  run.request.refreshes_chosen_rows = request.refreshes_chosen_rows();
  ++run.state.repair_count;
  lookups.project = {version.origin.folder, version.origin.target};
  lookups.run = run_facts(job, run, lookups);

  Previewer previewer(store, version);
  std::vector<TaskPreview> previews;
  std::vector<bool> is_outdated(records.size());  // Some ancestor would do work.
  for (std::size_t task = 0; task < records.size(); ++task) {
    const store::TaskRecord& record = records[task];
    const auto chosen = repair.tasks.find(task);
    const bool is_chosen = chosen != repair.tasks.end();
    if (!is_chosen && (!is_outdated[task] || record.state.progress.state == engine::State::disabled)) continue;
    const engine::Repair::Task wanted = is_chosen ? chosen->second : engine::Repair::Task{};
    const bool was_refreshing = record.state.refreshing && !(repair.drops_refresh && record.nested_key);
    const bool refreshes = !wanted.again && !is_outdated[task] && (wanted.refresh || was_refreshing);
    TaskPreview preview{record.key, record.state.progress.state, is_outdated[task], job.tasks[task].loop() != nullptr};
    bool does_work = true;
    if (!preview.is_loop) {
      does_work = !refreshes;
      preview.written = previewer.written_by(record, engine::whole_task);
      if (!is_outdated[task]) preview.child = previewer.child_of(record, engine::whole_task, record.state.progress);
    } else if (wanted.again || is_outdated[task] || !record.state.current) {
      preview.unknown = "it reads its inputs again and runs every row";
    } else if (!refreshes) {
      previewer.list(preview, record, wanted.iterations);
    } else {
      try {
        previewer.list_refreshed(preview, record, job.tasks[task], wanted.iterations, lookups.items(job.tasks[task]),
                                 run.request);
        does_work = !preview.iterations.empty() || !preview.changes.empty();
      } catch (const Error& error) {
        if (error.problem().code != unknown_before_run) throw;
        preview.unknown = "it runs the rows that are new, changed or unfinished; " + error.problem().message;
      }
    }
    previews.push_back(std::move(preview));
    if (!does_work) continue;
    for (const std::size_t child : graph.children(task)) is_outdated[child] = true;
  }
  return previews;
}

}  // namespace rowcall::service
