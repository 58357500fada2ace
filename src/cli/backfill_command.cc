#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/text_table.h"
#include "model/reference_time.h"
#include "service/scheduling/backfill.h"

namespace rowcall::cli {
namespace {

using service::Backfill;
using Action = Backfill::Action;

const char* name_of(Action action) {
  return std::array{"start", "resume", "repair", "wait", "none"}.at(static_cast<std::size_t>(action));
}

std::string label_of(Millis time) {
  std::string text = model::format_time(time, {}, "iso_datetime");
  for (const std::string_view zeros : {".000", ":00", "T00:00"}) {
    if (!text.ends_with(zeros)) break;
    text.resize(text.size() - zeros.size());
  }
  return text;
}

// Only as many runs exist as may run at once, so that the job's other runs are not queued behind the whole range.
void carry_through(const Context& context, const Backfill& backfill, std::vector<Backfill::Part>& parts,
                   std::size_t at_once) {
  std::vector<const Backfill::Part*> going;
  auto next = parts.begin();
  while (next != parts.end() || !going.empty()) {
    if (context.console.interruption().stop_requested()) {
      for (const Backfill::Part* part : going) context.service->runs().cancel(*part->run_id, context.caller());
      next = parts.end();
    }
    for (; next != parts.end() && going.size() < at_once; ++next) {
      *next = backfill.plan(next->time);  // The server may have finished it meanwhile.
      if (next->action == Action::none) continue;
      if (next->overtaken_by) {
        context.console.note(fmt::format("warning: run {} goes on although run {} of its job has begun since",
                                         *next->run_id, *next->overtaken_by));
      }
      backfill.begin(*next, context.caller());
      going.push_back(&*next);
    }
    constexpr Millis turn_ms = 50;
    if (!going.empty()) context.service->runs().wait(*going.front()->run_id, turn_ms);
    std::erase_if(going, [&](const Backfill::Part* part) {
      if (!context.service->runs().wait(*part->run_id, 0)) return false;
      context.console.note(fmt::format("{}: run {} ended {}", label_of(part->time), *part->run_id,
                                       engine::name_of(backfill.state_of(*part).value().state)));
      return true;
    });
  }
}

int report(const Context& context, const Backfill& backfill, const std::vector<Backfill::Part>& parts) {
  Json list = Json::array();
  TextTable table(context.console, {{"time"}, {"action"}, {"run", Look::number}, {"state", Look::state}, {"message"}});
  std::int64_t undone = 0;
  for (const Backfill::Part& part : parts) {
    const std::optional<engine::RunState> state = backfill.state_of(part);
    const std::string state_name(state ? engine::name_of(state->state) : part.run_id ? "DELETED" : "NOT_STARTED");
    undone += (state ? state->state != engine::State::success : !part.run_id) ? 1 : 0;
    if (context.options.json) {
      list.push_back({{"time", part.time},
                      {"parameters", backfill.parameters(part.time)},
                      {"action", name_of(part.action)},
                      {"run_id", part.run_id ? Json(*part.run_id) : Json()},
                      {"state", state_name}});
    } else {
      table.add({label_of(part.time), name_of(part.action), part.run_id ? std::to_string(*part.run_id) : "", state_name,
                 state ? state->message : ""});
    }
  }
  if (context.options.json) {
    context.console.out(to_text(list) + "\n");
  } else {
    table.finish();
  }
  if (std::ranges::count(parts, Action::none, &Backfill::Part::action) == std::ssize(parts))
    context.console.note("All of this was backfilled before. To run it again, give the backfill a new --name.");
  if (context.options.dry_run || undone == 0) return exit_success;
  context.console.note(fmt::format("{} of {} did not succeed. The same command takes up only those.",
                                   with_commas(undone), counted(std::ssize(parts), "run")));
  return exit_failure;
}

}  // namespace

int backfill_job(const Context& context) {
  const Options& options = context.options;
  const std::vector<Millis> times = service::backfill_times(options.from, options.to, options.step);
  service::JobVersion version = service::JobFinder(context.home).load(context.job_request());
  report_warnings(context, version);
  const int at_once = version.job().max_concurrent_runs;
  if (at_once == 0)
    throw UsageError("INVALID_USAGE", "the job's max_concurrent_runs is 0, so every run would be skipped");
  const Backfill backfill(context.service->runs(), std::move(version), context.run_request(), options.name);
  std::vector<Backfill::Part> parts;
  parts.reserve(times.size());
  for (const Millis time : times) parts.push_back(backfill.plan(time));
  if (!options.dry_run) carry_through(context, backfill, parts, at_once);
  return report(context, backfill, parts);
}

}  // namespace rowcall::cli
