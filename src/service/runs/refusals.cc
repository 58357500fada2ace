#include "service/runs/refusals.h"

#include "tasks/refusals.h"

namespace rowcall::service {

std::optional<Problem> refusal_in(store::Store& store, const store::RunRecord& run) {
  for (Problem& error : store.kinds_of_error(run.id, run.state.repair_count)) {
    if (tasks::is_refusal(error.code)) return std::move(error);
  }
  // A loop whose inputs are refused has no attempt, only a message.
  for (const store::TaskRecord& task : store.tasks(run.id)) {
    const std::string& message = task.state.message;
    const std::size_t start = message.find('[') + 1;
    const std::string code = message.substr(start, message.find(']', start) - start);
    if (task.nested_key && tasks::is_refusal(code)) return Problem{code, message};
  }
  return std::nullopt;
}

}  // namespace rowcall::service
