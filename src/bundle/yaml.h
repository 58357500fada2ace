#pragma once

#include "model/document.h"
#include "model/report.h"

namespace rowcall::bundle {

// With aliases and merge keys expanded. Throws Error, with the place, unless the source is one YAML document.
model::Node read_yaml(const model::Source& source, model::ExpansionBudget& aliases, model::Report& report);

}  // namespace rowcall::bundle
