#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/previews/undo.h"

namespace rowcall::cli {
namespace {

using Change = service::Undo::TableChange;

void print_changes(Console& console, const std::vector<Change>& changes) {
  const auto shown = [](const std::optional<std::int64_t>& count) { return count ? with_commas(*count) : ""; };
  TextTable table(
      console,
      {{"table"}, {"writes", Look::number}, {"rows to remove", Look::number}, {"rows to restore", Look::number}});
  for (const Change& each : changes)
    table.add({each.table, shown(each.writes), shown(each.rows_to_remove), shown(each.rows_to_restore)});
  table.finish();
  console.flush();
}

bool is_confirmed(Console& console) {
  if (!console.terminal().takes_input) return true;
  const auto line = console.ask("Take these back? [y/N] ");
  return line && !line->is_abandoned && !line->is_dismissal && to_lower(trim(line->text)).starts_with('y');
}

}  // namespace

int undo_run(const Context& context) {
  const Options& options = context.options;
  Console& console = context.console;
  if (options.tasks.size() > 1 || options.iterations.size() > 1)
    throw UsageError("INVALID_USAGE", "undo takes one task and one iteration at a time");
  service::UndoRequest request{options.run_id};
  if (!options.tasks.empty()) request.task_key = options.tasks[0];
  if (!options.iterations.empty()) request.iteration = options.iterations[0];
  std::optional<service::Undo> undo;
  context.read([&](const service::Reading& reading) { undo.emplace(reading, request); });
  warehouse::Warehouse& warehouse = context.service->warehouse();
  const std::vector<Change> changes = undo->preview(warehouse, console.interruption());
  if (changes.empty())
    return answer(context, undo->json(changes, options.dry_run),
                  "It has no writes to managed tables that could be taken back.\n");
  if (!options.json) print_changes(console, changes);
  std::vector<std::string> obstacles;
  for (const Change& each : changes) {
    if (each.obstacle)
      obstacles.push_back(fmt::format("The writes to {} cannot be taken back. {}", each.table, *each.obstacle));
  }
  if (!obstacles.empty() && !(options.dry_run && options.json))
    throw Error("UNDO_CONFLICT", join(obstacles, " ") + " Nothing has changed.");
  if (options.dry_run) return answer(context, undo->json(changes, true), "This was a dry run: nothing has changed.\n");
  if (!options.json && !is_confirmed(console)) return exit_failure;
  undo->carry_out(warehouse, console.interruption());
  return answer(context, undo->json(changes, false),
                "Taken back, as a new version of each table. Files and Delta folders are as they were.\n");
}

}  // namespace rowcall::cli
