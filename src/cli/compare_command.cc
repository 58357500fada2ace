#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/progress.h"
#include "service/views/comparison.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

using service::TaskComparison;
using Names = std::array<std::string, 2>;

Json task_json(const TaskComparison& task) {
  Json differences = Json::array();
  for (const service::Difference& each : task.differences) {
    differences.push_back({{"iteration", each.iteration ? Json(*each.iteration) : Json()},
                           {"input", each.iteration ? raw_json(each.input) : Json()},
                           {"aspect", each.aspect},
                           {"sides", each.sides}});
  }
  return {{"task_key", task.key},
          {"compared", task.compared},
          {"differing", task.differing},
          {"differences", std::move(differences)},
          {"notes", task.notes}};
}

void print_task(Console& console, const TaskComparison& task, const Names& names) {
  std::string verdict = task.differing == 0 ? "the same" : "differs";
  if (task.is_loop) {
    verdict = task.differing == 0 ? "the same in " + counted(task.compared, "iteration")
                                  : fmt::format("differs in {} of {}", with_commas(task.differing),
                                                counted(task.compared, "iteration"));
  }
  console.out(fmt::format("{}: {}\n", printable(task.key), verdict));
  for (const std::string& note : task.notes) console.out(fmt::format("  note: {}\n", note));
  const std::size_t width = std::max(names[0].size(), names[1].size());
  for (const service::Difference& each : task.differences) {
    const std::string row =
        each.iteration ? fmt::format("iteration {} {}: ", *each.iteration, first_characters(each.input, 200)) : "";
    console.out(fmt::format("  {}\n", printable(row + each.aspect)));
    for (const int side : {0, 1})
      console.out(fmt::format("    {:{}}  {}\n", names[side], width, printable(each.sides[side])));
  }
}

// The one cluster, if there is no doubt which is meant.
std::string cluster_to_compare(const Context& context, const service::WarehouseChoice& choice) {
  if (!choice.given.empty() || !choice.of_target.empty()) return choice.given.empty() ? choice.of_target : choice.given;
  const bundle::WarehouseSettings settings = bundle::warehouse_settings_of(choice.folder, context.home.folder());
  if (settings.clusters.size() == 1) return settings.clusters.begin()->first;
  throw UsageError("INVALID_USAGE", "name the warehouse to compare with --warehouse", {},
                   fmt::format("see `{}`", context.suggest("warehouses list")));
}

Names warehouses_to_compare(const Context& context, const service::JobVersion& version) {
  service::WarehouseChoice choice;
  context.read([&](const service::Reading& reading) {
    choice =
        service::choose_warehouse(context.home, reading, version, context.invocation.folder, context.options.warehouse);
  });
  const std::string& against = context.options.against;
  Names names{against.empty() ? std::string(model::embedded_warehouse) : against, cluster_to_compare(context, choice)};
  const bundle::WarehouseSettings settings = bundle::warehouse_settings_of(choice.folder, context.home.folder());
  if (settings.named(names[0]) == settings.named(names[1]))
    throw UsageError("INVALID_USAGE", fmt::format("'{}' and '{}' are the same warehouse", names[0], names[1]));
  for (const std::string& name : names) {
    const service::Cluster cluster = settings.named(name);
    if (!cluster) continue;
    // Before either run has written anything.
    const service::ClusterState state = context.service->warehouses().probe(cluster, context.console.interruption());
    if (state.problem) throw Error(*state.problem);
  }
  return names;
}

void note_tasks_that_stay(const Context& context, const service::JobVersion& version, const service::RunView& run,
                          std::vector<TaskComparison>& tasks) {
  service::RunWarehouses warehouses("", run.request.warehouse);
  for (TaskComparison& compared : tasks) {
    const model::Task& body = std::ranges::find(version.job().tasks, compared.key, &model::Task::key)->body();
    if (warehouses.is_kept_embedded(body, context.home))
      compared.notes.insert("it names the embedded warehouse, so it ran there both times");
  }
}

}  // namespace

int compare_job(const Context& context) {
  Console& console = context.console;
  const service::JobVersion version = service::JobFinder(context.home).load(context.job_request());
  report_warnings(context, version);
  const Names names = warehouses_to_compare(context, version);
  console.note(
      fmt::format("This runs the job twice, on '{}' and then on '{}'. Its writes happen on both.", names[0], names[1]));
  std::array<service::Id, 2> run_ids{};
  for (const int side : {0, 1}) {
    service::RunRequest request = context.run_request();
    request.warehouse.given = names[side];
    run_ids[side] = context.service->runs().start(version, std::move(request), context.caller());
    console.note(fmt::format("Started run {} on '{}'", run_ids[side], names[side]));
    await_runs(context, {run_ids[side]});
    context.read([&](const service::Reading& reading) {
      const service::RunView run(reading, run_ids[side]);
      const engine::State state = run.state.state;
      for (const std::string& warning : run.warnings()) console.note("warning: " + warning);
      if (state == engine::State::canceled || state == engine::State::skipped)
        throw Error("CANCELED", fmt::format("run {} ended {}, so nothing is compared", run_ids[side], name_of(state)));
      if (!engine::succeeded(state)) console.note(fmt::format("Run {} ended {}", run_ids[side], name_of(state)));
    });
  }
  std::vector<TaskComparison> tasks;
  context.read([&](const service::Reading& reading) {
    tasks = service::compare_runs(reading, run_ids[0], run_ids[1]);
    note_tasks_that_stay(context, version, {reading, run_ids[1]}, tasks);
  });
  const bool is_same = std::ranges::all_of(tasks, [](const TaskComparison& task) { return task.differing == 0; });
  if (context.options.json) {
    Json document{{"warehouses", names}, {"run_ids", run_ids}, {"same", is_same}, {"tasks", Json::array()}};
    for (const TaskComparison& task : tasks) document["tasks"].push_back(task_json(task));
    console.out(to_text(document) + "\n");
  } else {
    for (const TaskComparison& task : tasks) print_task(console, task, names);
    console.out(
        fmt::format("\nThe results {} on '{}' and '{}'.\n", is_same ? "are the same" : "differ", names[0], names[1]));
  }
  return is_same ? exit_success : exit_failure;
}

}  // namespace rowcall::cli
