#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph.h"
#include "engine/state.h"

// The rules that turn results into other results.
namespace rowcall::engine {

struct Verdict {
  State state;
  std::string message;
};

// What a task ends as without running, given how its dependencies ended; nothing if it runs. A condition whose
// outcome is not the wanted one counts as excluded.
std::optional<Verdict> judge_run_if(model::RunIf rule, const std::vector<State>& dependencies);

// Why the loop should start nothing more, if it has met a failure limit.
std::optional<std::string> failure_limit_met(const model::LoopPolicy& policy, const LoopCounts& counts);

// For a loop with nothing left to run.
Verdict judge_loop(const model::LoopPolicy& policy, const TaskState& loop);

// For a run whose tasks have all ended.
Verdict judge_run(const model::Job& job, const Graph& graph, const RunState& run, const std::vector<TaskState>& tasks);

}  // namespace rowcall::engine
