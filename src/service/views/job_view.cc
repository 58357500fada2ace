#include "service/views/job_view.h"

#include <array>

#include "service/storage/existing.h"

namespace rowcall::service {

JobView::JobView(const Reading& reading, JobRecord job) : JobRecord(std::move(job)) {
  for (const store::TriggerRecord& trigger : reading.store.triggers(id)) {
    has_triggers = true;
    if (trigger.due > 0 && (!next_fire_time || trigger.due < next_fire_time)) next_fire_time = trigger.due;
    if (!trigger.problem.empty()) trigger_problem = trigger.problem;
  }
}

JobView::JobView(const Reading& reading, model::JobId job_id) : JobView(reading, existing_job(reading.store, job_id)) {}

std::string_view JobView::source_name() const {
  return std::array{"FILES", "API", "DEPLOYMENT"}.at(static_cast<std::size_t>(kind));
}

Json JobView::trigger_json() const {
  Json json = Json::object();
  if (next_fire_time) json["next_fire_time"] = *next_fire_time;
  if (!trigger_problem.empty()) json["trigger_problem"] = trigger_problem;
  return json;
}

JobPage find_jobs(const Reading& reading, const JobFilter& filter, std::optional<std::int64_t> page_size) {
  JobPage page;
  for (JobRecord& job : reading.store.jobs(filter)) page.jobs.emplace_back(reading, std::move(job));
  if (page_size && !page.jobs.empty())
    page.previous = reading.store.start_of_jobs_before(page.jobs.front(), filter, *page_size);
  return page;
}

}  // namespace rowcall::service
