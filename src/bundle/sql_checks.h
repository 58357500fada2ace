#pragma once

#include "model/job.h"
#include "model/report.h"

namespace rowcall::bundle {

// Parses the SQL of every task and cell, and reports the first syntax error of each with that severity. What only a
// run's values could make whole is passed over.
void check_sql(const model::JobSet& jobs, Severity severity, model::Report& report);

}  // namespace rowcall::bundle
