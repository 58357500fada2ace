#pragma once

#include <string>

#include "api/routes.h"
#include "service/views/run_view.h"

// What the routes that start, plan and repair runs have in common.
namespace rowcall::api {

// `job_parameters`. Throws for the older maps of the types of task that we lack.
TextMap parameters_of(const Input& input);
// `notebook_params` and its kin.
model::TaskParameters task_parameters_of(const Input& input);
service::RunRequest run_request_of(const Call& call);

// Throws UsageError if there is none.
service::JobRecord saved_job(Site& site, model::JobId job_id);
service::JobVersion saved_version(Site& site, model::JobId job_id, const TextMap& parameters);
// Throws UsageError unless the caller may put these settings in the place of the job's, which a new job lacks.
void check_may_define(const Call& call, const service::JobRecord& job, const std::string& settings);
service::JobVersion submitted_version(const Call& call, const std::string& settings, const TextMap& parameters);
// Those of the jobs that the caller may view.
std::vector<service::RunView> visible_runs(const Call& call, const service::Reading& reading,
                                           service::RunFilter filter);
void audit_run(const Call& call, std::string action, service::Id run_id, std::string details = "");
// Newest first, so that no queued run starts because one before it was cancelled.
void cancel_runs(const Call& call, const service::RunFilter& filter);

// The answer to run-now and submit. `load` is not called if the idempotency token has been used.
Response start_run(const Call& call, model::JobId token_scope,
                   const std::function<service::JobVersion(const TextMap& parameters)>& load);

service::TaskView named_loop(const Call& call, const service::Reading& reading);
service::IterationQuery iteration_query_of(const Input& input);

}  // namespace rowcall::api
