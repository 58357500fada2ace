#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "model/triggers.h"
#include "service/views/job_view.h"

namespace rowcall::cli {
namespace {

std::vector<std::string> trigger_summaries(const service::JobRecord& job) {
  std::vector<std::string> summaries;
  for (const model::Trigger& trigger : model::triggers_of(job.settings)) {
    const bool is_seen = job.kind == service::JobKind::seen;
    summaries.push_back(trigger.summary + (is_seen ? " (not deployed)" : trigger.is_paused ? " (paused)" : ""));
  }
  return summaries;
}

// Prints the table unless JSON is wanted, and gives that.
Json show_jobs(const Context& context, const std::vector<service::JobView>& jobs) {
  Json list = Json::array();
  TextTable table(context.console,
                  {{"id", Look::number}, {"name"}, {"source"}, {"target"}, {"trigger"}, {"next", Look::number}});
  std::vector<std::string> notes;
  for (const service::JobView& job : jobs) {
    const std::vector<std::string> triggers = trigger_summaries(job);
    list.push_back({{"job_id", job.id},
                    {"key", job.key},
                    {"name", job.name},
                    {"source", job.source_name()},
                    {"target", job.origin.target},
                    {"triggers", triggers}});
    list.back().update(job.trigger_json());
    if (context.options.json) continue;
    table.add({std::to_string(job.id), job.name, to_lower(job.source_name()), job.origin.target, join(triggers, "; "),
               job.next_fire_time ? format_local_time(*job.next_fire_time) : ""});
    if (!job.trigger_problem.empty())
      notes.push_back(fmt::format("warning: the trigger of '{}': {}", job.name, job.trigger_problem));
  }
  if (!context.options.json) table.finish();
  for (const std::string& note : notes) context.console.note(note);
  return list;
}

}  // namespace

int deploy_bundle(const Context& context) {
  const service::Deployment deployment = context.service->deployments().deploy(context.job_request());
  for (const Problem& warning : deployment.warnings) context.console.report(warning);
  context.console.note(fmt::format("Deployed '{}' to the target '{}': {} and {}.", deployment.bundle, deployment.target,
                                   counted(std::ssize(deployment.jobs), "job"), counted(deployment.files, "file")));
  Json removed = Json::array();
  for (const service::JobRecord& job : deployment.removed) {
    context.console.note(fmt::format("Removed '{}', which the bundle no longer has. Its runs stay.", job.name));
    removed.push_back({{"job_id", job.id}, {"key", job.key}, {"name", job.name}});
  }
  std::vector<service::JobView> deployed;
  context.read([&](const service::Reading& reading) {
    for (const service::JobRecord& job : deployment.jobs) deployed.emplace_back(reading, job);
  });
  Json jobs = show_jobs(context, deployed);
  if (std::ranges::any_of(deployed, &service::JobView::has_triggers))
    context.console.note(fmt::format("Triggers fire while `{}` runs.", context.suggest("serve")));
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
  std::vector<service::JobView> jobs;
  context.read([&](const service::Reading& reading) { jobs = service::find_jobs(reading, {}).jobs; });
  std::ranges::stable_sort(jobs, {}, &service::JobRecord::name);
  const Json list = show_jobs(context, jobs);
  if (context.options.json) context.console.out(to_text(list) + "\n");
  return exit_success;
}

}  // namespace rowcall::cli
