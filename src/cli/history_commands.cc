#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/json_text.h"
#include "cli/commands.h"
#include "cli/iteration_table.h"
#include "cli/run_report.h"
#include "engine/rows.h"
#include "service/views/history.h"
#include "service/views/iteration_search.h"
#include "service/views/run_json.h"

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
  store::RunFilter filter{.limit = entries_wanted(context.options)};
  if (!context.options.job.empty()) filter.job_id = service::JobFinder(context.home).identify(context.job_request());
  context.read([&](const Reading& reading) {
    TextTable table(context.console, {{"run", Look::number},
                                      {"job"},
                                      {"state", Look::state},
                                      {"start", Look::number},
                                      {"duration", Look::number},
                                      {""}});
    std::vector<std::string> documents;
    for (const store::RunRecord& run : reading.store.runs(filter)) {
      if (context.options.json) {
        documents.push_back(to_text(service::run_summary(run, reading.home_has_owner)));
        continue;
      }
      const engine::RunState& state = run.state;
      std::vector<std::string> notes;
      if (run.parent_run_id) notes.push_back(fmt::format("child of {}", *run.parent_run_id));
      if (state.repair_count > 0) notes.push_back(counted(state.repair_count, "repair"));
      if (run.request.limit) notes.push_back(fmt::format("--limit {}", *run.request.limit));
      table.add({std::to_string(run.id), run.name, std::string(service::run_state_name(run, reading.home_has_owner)),
                 format_local_time(state.start_time), duration_cell(state.state, state.start_time, state.end_time),
                 join(notes, ", ")});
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
  context.read([&](const Reading& reading) {
    const store::RunRecord run = service::existing_run(reading.store, context.options.run_id);
    if (context.options.json) {
      context.console.out(to_text(service::run_document(reading.store, run, reading.home_has_owner)) + "\n");
    } else {
      for (const std::string& text : reading.store.warnings(run.id))
        context.console.out("warning: " + printable(text) + "\n");
      print_run(context, reading, run);
    }
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

int list_iterations(const Context& context) {
  const Options& options = context.options;
  const engine::RowFilter filter(options.where);
  const std::vector<std::string> states = states_wanted(options);
  context.read([&](const Reading& reading) {
    const store::RunRecord run = service::existing_run(reading.store, options.run_id);
    const store::TaskRecord loop = service::existing_loop(reading.store, run.id, options.tasks.at(0));
    IterationTable table(context.console, true, loop.state.loop.failed > 0,
                         service::is_interrupted(run, reading.home_has_owner));
    bool any_listed = false;
    bool is_read = true;
    for (auto cursor = reading.store.iterations(loop); const auto iteration = is_read ? cursor.next() : std::nullopt;) {
      if (!states.empty() && std::ranges::count(states, service::iteration_state_name(iteration->progress)) == 0)
        continue;
      if (!filter.matches(iteration->input)) continue;
      any_listed = true;
      is_read = options.json ? context.console.out(service::iteration_json(reading.store, *iteration) + "\n")
                             : table.add(*iteration);
    }
    filter.check_columns();
    table.finish();
    if (!any_listed && !options.json) context.console.note("No iterations.");
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

int show_history(const Context& context) {
  const Options& options = context.options;
  const model::JobId job_id = service::JobFinder(context.home).identify(context.job_request());
  service::History history;
  context.read([&](const Reading& reading) {
    history = service::history_of(reading.store, {job_id, options.tasks, options.where, entries_wanted(options)},
                                  reading.home_has_owner);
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
