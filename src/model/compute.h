#pragma once

#include <functional>

#include "model/fields.h"
#include "model/job.h"

namespace rowcall::model {

// What a task's cluster and environment variables give its code. `existing` is the cluster that its existing_cluster_id
// names, if that is known. `locate` gives the path of a file of variables. In the values of variables, $NAME and
// ${NAME} stand for other variables, and \$ for a dollar sign.
Compute read_compute(Node& task, Node& job, Node* existing, Fields& fields,
                     const std::function<std::string(Node& path)>& locate);

inline constexpr const char* runtime_variable = "DATABRICKS_RUNTIME_VERSION";

// Lists a new_cluster's machines, runtime and so on among the ignored settings.
void note_cluster_size(const Node& cluster, Report& report);

// Whether the task names any compute.
bool names_compute(const Node& task);

// Marks the `settings_json` of a nested task that has its loop's cluster. The API does not show the mark.
inline constexpr const char* on_cluster_of_loop = "on_cluster_of_loop";
void inherit_cluster(const Node& loop, Task& body);
// Whether Databricks would run it on a cluster, and not on serverless compute.
bool runs_on_cluster(const Task& body);

// For a job that was stored before its tasks had `compute`, from its settings.
void restore_compute(Job& job);

}  // namespace rowcall::model
