#pragma once

#include <string>

#include "api/routes.h"
#include "service/storage/existing.h"

// What the routes that start, plan and repair runs have in common.
namespace rowcall::api {

// `job_parameters`. Throws for the older maps of the types of task that we lack.
TextMap parameters_of(const Input& input);
// `notebook_params` and its kin.
model::TaskParameters task_parameters_of(const Input& input);
store::RunRequest run_request_of(const Input& input);

service::JobVersion saved_version(Site& site, model::JobId job_id, const TextMap& parameters);
service::JobVersion submitted_version(Site& site, const std::string& settings, const TextMap& parameters);
// Throws UsageError unless it has ended.
store::RunRecord run_to_repair(Site& site, store::Id run_id);

// The answer to run-now and submit. `load` is not called if the idempotency token has been used.
Response start_run(const Call& call, model::JobId token_scope,
                   const std::function<service::JobVersion(const TextMap& parameters)>& load);

store::TaskRecord named_loop(const Call& call, store::Store& store);
service::IterationQuery iteration_query_of(const Input& input);

}  // namespace rowcall::api
