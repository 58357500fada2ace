#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/iteration_table.h"
#include "service/previews/preview_views.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

std::string describe_child(const std::optional<service::ChildPreview>& child) {
  if (!child) return "";
  return fmt::format("in child run {}: {}", child->run_id,
                     child->task_keys.empty() ? "nothing" : join(child->task_keys, ", "));
}

std::string describe_earlier(const service::IterationPreview& iteration) {
  std::string child = describe_child(iteration.child);
  if (iteration.written.empty()) return child;
  return fmt::format("{}{}had written {}", child, child.empty() ? "" : "; ", describe(iteration.written));
}

void print_preview(const Context& context, const service::TaskPreview& task) {
  Console& console = context.console;
  std::string what = task.is_dependant ? "runs again if its conditions then hold" : "runs again";
  if (!task.unknown.empty()) {
    what += "; " + task.unknown;
  } else if (task.is_loop) {
    what = "runs " + counted(std::ssize(task.iterations), "iteration");
  } else if (task.child) {
    what += ", " + describe_child(task.child);
  }
  console.out(fmt::format("{} ({}): {}\n", task.key, painted_state(console, name_of(task.state)), printable(what)));
  for (const Written& written : task.written) console.out("  had written " + printable(describe(written)) + "\n");
  if (task.is_loop && task.unknown.empty() && context.options.refresh) print_row_changes(console, task.changes);
  if (task.iterations.empty()) return;
  const ItemColumns columns(task.iterations.front().input);
  TextTable table(console, columns.headings({{"#", Look::number}}, {{"state", Look::state}, {""}}));
  for (const service::IterationPreview& each : task.iterations) {
    const std::string state(each.state ? name_of(*each.state) : "NEW");
    if (!table.add(columns.cells({std::to_string(each.index)}, each.input, {state, describe_earlier(each)}))) return;
  }
  table.finish();
}

}  // namespace

int preview_repair(const Context& context, const service::JobVersion& version, const service::RepairRequest& request) {
  std::vector<service::TaskPreview> tasks;
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, context.options.run_id);
    service::Lookups lookups(context.home, context.service->runners(), version, run.request.warehouse, context.caller(),
                             context.console.interruption());
    tasks = service::preview_repair(reading, run, version, request, lookups);
  });
  if (context.options.json) {
    context.console.out(service::repair_preview_json(context.options.run_id, tasks) + "\n");
    return exit_success;
  }
  for (const service::TaskPreview& task : tasks) {
    print_preview(context, task);
    context.console.out("\n");
  }
  context.console.out(tasks.empty() ? "Nothing would rerun.\n" : "This was a dry run: nothing has changed.\n");
  return exit_success;
}

}  // namespace rowcall::cli
