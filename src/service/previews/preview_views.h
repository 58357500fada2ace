#pragma once

#include <string>
#include <vector>

#include "service/previews/plan.h"
#include "service/previews/repair_preview.h"

// What `validate`, `plan` and a repair's dry run give to programs. Like a run's, these shapes only ever grow.
namespace rowcall::service {

std::string problems_json(const std::vector<Problem>& problems);
std::string plan_json(const JobVersion& version, const std::vector<PlannedTask>& tasks);
std::string repair_preview_json(store::Id run_id, const std::vector<TaskPreview>& tasks);

}  // namespace rowcall::service
