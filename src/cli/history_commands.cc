#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/json_text.h"
#include "cli/commands.h"
#include "cli/export.h"
#include "cli/iteration_table.h"
#include "cli/run_report.h"
#include "engine/rows.h"
#include "service/views/history.h"
#include "service/views/iteration_export.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

// People want the latest few, and programs all.
std::int64_t entries_wanted(const Options& options) {
  constexpr int screenful = 25;
  return options.limit.value_or(options.json ? -1 : screenful);
}

std::vector<std::string> states_wanted(const Options& options) {
  std::vector<std::string> states = service::iteration_states(options.states);
  if (options.failed) states.insert(states.end(), {"FAILED", "TIMEDOUT"});
  return states;
}

}  // namespace

int list_runs(const Context& context) {
  service::RunFilter filter{.limit = entries_wanted(context.options)};
  if (!context.options.job.empty()) filter.job_id = service::JobFinder(context.home).identify(context.job_request());
  context.read([&](const service::Reading& reading) {
    TextTable table(context.console, {{"run", Look::number},
                                      {"job"},
                                      {"state", Look::state},
                                      {"start", Look::number},
                                      {"duration", Look::number},
                                      {""}});
    std::vector<std::string> documents;
    for (const service::RunView& run : service::find_runs(reading, filter)) {
      if (context.options.json) {
        documents.push_back(to_text(run.summary()));
        continue;
      }
      const engine::RunState& state = run.state;
      std::vector<std::string> notes;
      if (run.parent_run_id) notes.push_back(fmt::format("child of {}", *run.parent_run_id));
      if (state.repair_count > 0) notes.push_back(counted(state.repair_count, "repair"));
      if (run.request.limit) notes.push_back(fmt::format("--limit {}", *run.request.limit));
      table.add({std::to_string(run.id), run.name, std::string(run.state_name()), format_local_time(state.start_time),
                 duration_cell(state.state, state.start_time + run.idle_time(), state.end_time), join(notes, ", ")});
    }
    if (context.options.json) {
      context.console.out(json_array(documents) + "\n");
    } else {
      table.finish();
    }
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

int show_run(const Context& context) {
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, context.options.run_id);
    if (context.options.json) {
      context.console.out(to_text(run.document()) + "\n");
    } else {
      for (const std::string& text : run.warnings()) context.console.out("warning: " + printable(text) + "\n");
      print_run(context, run);
    }
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

int list_iterations(const Context& context) {
  const Options& options = context.options;
  const engine::RowFilter filter(options.where);
  const std::vector<std::string> states = states_wanted(options);
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, options.run_id);
    const service::TaskView loop = run.loop(options.tasks.at(0));
    IterationTable table(context.console, true, loop.state.loop.failed > 0, run.is_interrupted());
    bool any_listed = false;
    service::IterationExport exported;
    loop.visit_iterations([&](const service::IterationRecord& iteration) {
      if (!states.empty() && std::ranges::count(states, service::iteration_state_name(iteration.progress)) == 0)
        return true;
      if (!filter.matches(iteration.input)) return true;
      any_listed = true;
      if (!options.format.empty()) {
        exported.add(iteration);
        return true;
      }
      return options.json ? context.console.out(loop.iteration_json(iteration) + "\n") : table.add(iteration);
    });
    filter.check_columns();
    table.finish();
    if (!options.format.empty()) export_table(context, exported.table);
    if (!any_listed && !options.json) context.console.note("No iterations.");
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

int show_history(const Context& context) {
  const Options& options = context.options;
  const model::JobId job_id = service::JobFinder(context.home).identify(context.job_request());
  service::History history;
  context.read([&](const service::Reading& reading) {
    history = service::history_of(reading, {job_id, options.tasks, options.where, entries_wanted(options)});
  });
  Console& console = context.console;
  if (options.json) {
    console.out(service::history_json(history) + "\n");
    return exit_success;
  }
  if (history.count == 0) {
    console.out(options.where.empty() ? "The job has not run.\n" : "No run of the job had such a row.\n");
    return exit_success;
  }
  TextTable table(console, {{"run", Look::number},
                            {"task"},
                            {"#", Look::number},
                            {"row"},
                            {"state", Look::state},
                            {"start", Look::number},
                            {"duration", Look::number},
                            {"error"}});
  for (const service::HistoryEntry& entry : history.entries) {
    table.add({std::to_string(entry.run_id), entry.task_key, entry.index ? std::to_string(*entry.index) : "",
               entry.input, entry.state, entry.start_time != 0 ? format_local_time(entry.start_time) : "",
               entry.end_time != 0 ? format_duration(entry.end_time - entry.start_time) : "", entry.error});
  }
  table.finish();
  const std::int64_t earlier = history.count - std::ssize(history.entries);
  if (earlier > 0) console.out(fmt::format("and {} earlier\n", with_commas(earlier)));
  if (!history.last_success) {
    console.out("\nIt has never succeeded.\n");
    return exit_success;
  }
  console.out(fmt::format("\nLast succeeded {}, in run {}. It usually takes {}, and {} of {} succeeded.\n",
                          format_local_time(history.last_success->end_time), history.last_success->run_id,
                          format_duration(history.median_duration_ms), with_commas(history.successes),
                          with_commas(history.count)));
  return exit_success;
}

}  // namespace rowcall::cli
