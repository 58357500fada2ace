#pragma once

#include "bundle/configuration.h"
#include "bundle/load.h"
#include "bundle/loop_policies.h"

namespace rowcall::bundle {

// The jobs of a configuration whose target and variables are settled, by key.
std::map<std::string, model::JobId> job_ids(const Configuration& configuration);

// With its variables and presets applied, and nothing reported. What has no value yet stays as it was written.
model::Node resolved_root(Configuration configuration, HomeObjects& home);

// Resolves and checks the jobs with these keys, and the jobs of the bundle that they start.
model::JobSet read_jobs(Configuration& configuration, const std::vector<std::string>& keys, bool checks_every_variable,
                        const LoopPolicies& policies, HomeObjects& home, Contents& contents, model::Report& report);

}  // namespace rowcall::bundle
