#pragma once

#include <string_view>
#include <vector>

#include "model/document.h"
#include "model/report.h"

// How a bundle's files, and then its target, combine.
namespace rowcall::bundle {

// Maps merge, lists are joined, the later scalar wins and null changes nothing. Any other pair is reported.
void merge(model::Node& base, std::vector<model::Node> later, model::Report& report);
void merge(model::Node& base, model::Node later, model::Report& report);

// Merges each entry of a list into the first that has the same value for `key`.
void merge_by_key(model::Node& list, std::string_view key, model::Report& report);

// Does that for a job's tasks, clusters, environments and parameters, and sorts the tasks by key.
void merge_job_lists(model::Node& job, model::Report& report);

}  // namespace rowcall::bundle
