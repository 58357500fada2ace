#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "model/triggers.h"
#include "service/saved/deployment.h"
#include "service/saved/saved_jobs.h"

namespace rowcall::cli {
namespace {

std::vector<std::string> trigger_summaries(const store::JobRecord& job) {
  std::vector<std::string> summaries;
  for (const model::Trigger& trigger : model::triggers_of(job.settings)) {
    const bool is_seen = job.kind == store::JobKind::seen;
    summaries.push_back(trigger.summary + (is_seen ? " (not deployed)" : trigger.is_paused ? " (paused)" : ""));
  }
  return summaries;
}

// Prints the table unless JSON is wanted, and gives that.
Json show_jobs(const Context& context, store::Store& store, const std::vector<store::JobRecord>& jobs) {
  Json list = Json::array();
  TextTable table(context.console,
                  {{"id", Look::number}, {"name"}, {"source"}, {"target"}, {"trigger"}, {"next", Look::number}});
  std::vector<std::string> notes;
  for (const store::JobRecord& job : jobs) {
    const service::TriggerStatus status = service::trigger_status(store, job.id);
    const std::vector<std::string> triggers = trigger_summaries(job);
    list.push_back({{"job_id", job.id},
                    {"key", job.key},
                    {"name", job.name},
                    {"source", service::source_name(job.kind)},
                    {"target", job.origin.target},
                    {"triggers", triggers}});
    list.back().update(status.json());
    if (context.options.json) continue;
    table.add({std::to_string(job.id), job.name, to_lower(service::source_name(job.kind)), job.origin.target,
               join(triggers, "; "), status.next_fire_time ? format_local_time(*status.next_fire_time) : ""});
    if (!status.problem.empty())
      notes.push_back(fmt::format("warning: the trigger of '{}': {}", job.name, status.problem));
  }
  if (!context.options.json) table.finish();
  for (const std::string& note : notes) context.console.note(note);
  return list;
}

}  // namespace

int deploy_bundle(const Context& context) {
  const service::Deployment deployment = service::deploy(*context.service, context.job_request());
  for (const Problem& warning : deployment.warnings) context.console.report(warning);
  context.console.note(fmt::format("Deployed '{}' to the target '{}': {} and {}.", deployment.bundle, deployment.target,
                                   counted(std::ssize(deployment.jobs), "job"), counted(deployment.files, "file")));
  Json removed = Json::array();
  for (const store::JobRecord& job : deployment.removed) {
    context.console.note(fmt::format("Removed '{}', which the bundle no longer has. Its runs stay.", job.name));
    removed.push_back({{"job_id", job.id}, {"key", job.key}, {"name", job.name}});
  }
  Json jobs;
  bool has_triggers = false;
  context.read([&](const Reading& reading) {
    jobs = show_jobs(context, reading.store, deployment.jobs);
    has_triggers =
        std::ranges::any_of(deployment.jobs, [&](const auto& job) { return !reading.store.triggers(job.id).empty(); });
  });
  if (has_triggers) context.console.note(fmt::format("Triggers fire while `{}` runs.", context.suggest("serve")));
  if (!context.options.json) return exit_success;
  context.console.out(to_text({{"bundle", deployment.bundle},
                               {"target", deployment.target},
                               {"files", deployment.files},
                               {"bytes", deployment.bytes},
                               {"jobs", std::move(jobs)},
                               {"removed", std::move(removed)}}) +
                      "\n");
  return exit_success;
}

int list_jobs(const Context& context) {
  Json list;
  context.read([&](const Reading& reading) {
    std::vector<store::JobRecord> jobs = reading.store.jobs({});
    std::ranges::stable_sort(jobs, {}, &store::JobRecord::name);
    list = show_jobs(context, reading.store, jobs);
  });
  if (context.options.json) context.console.out(to_text(list) + "\n");
  return exit_success;
}

}  // namespace rowcall::cli
