#include "service/previews/preview_views.h"

#include "base/json.h"
#include "base/json_text.h"
#include "service/views/run_json.h"

namespace rowcall::service {
namespace {

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json unless_zero(int number) { return number == 0 ? Json() : Json(number); }

Json problem_json(const Problem& problem) {
  return {{"severity", problem.severity == Severity::error ? "error" : "warning"},
          {"code", problem.code},
          {"message", problem.message},
          {"file", unless_empty(problem.place.file)},
          {"line", unless_zero(problem.place.line)},
          {"column", unless_zero(problem.place.column)},
          {"excerpt", unless_empty(problem.excerpt)},
          {"hint", unless_empty(problem.hint)}};
}

// Kept as text, which takes a fraction of a document's memory in a long loop.
std::string iteration_text(const PlannedAttempt& attempt, std::size_t index) {
  return to_text({{"index", index},
                  {"input", raw_json(*attempt.input)},
                  {"parameters", attempt.arguments.named},
                  {"arguments", attempt.arguments.positional},
                  {"missing_keys", attempt.missing_keys},
                  {"error", unless_empty(attempt.error)}});
}

Json task_json(const PlannedTask& planned) {
  Json json{{"task_key", planned.task->key},
            {"unknown", unless_empty(planned.unknown)},
            {"error", planned.error ? problem_json(*planned.error) : Json()},
            {"excesses", planned.excesses}};
  if (planned.error || !planned.unknown.empty()) return json;
  if (planned.task->loop() == nullptr) {
    json["parameters"] = planned.attempts.front().arguments.named;
    json["arguments"] = planned.attempts.front().arguments.positional;
    return json;
  }
  std::vector<std::string> iterations;
  iterations.reserve(planned.attempts.size());
  for (const PlannedAttempt& attempt : planned.attempts)
    iterations.push_back(iteration_text(attempt, iterations.size()));
  json["total_iterations"] = planned.rows;
  json["iterations"] = raw_json(json_array(iterations));
  return json;
}

Json child_json(const std::optional<ChildPreview>& child) {
  return child ? Json{{"run_id", child->run_id}, {"task_keys", child->task_keys}} : Json();
}

Json task_json(const TaskPreview& task) {
  Json json{{"task_key", task.key},
            {"state", engine::name_of(task.state)},
            {"dependant", task.is_dependant},
            {"unknown", unless_empty(task.unknown)},
            {"child", child_json(task.child)},
            {"written", written_json(task.written)}};
  if (!task.is_loop || !task.unknown.empty()) return json;
  std::vector<std::string> iterations;
  iterations.reserve(task.iterations.size());
  for (const IterationPreview& each : task.iterations) {
    iterations.push_back(to_text({{"index", each.index},
                                  {"input", raw_json(each.input)},
                                  {"state", each.state ? Json(engine::name_of(*each.state)) : Json()},
                                  {"child", child_json(each.child)},
                                  {"written", written_json(each.written)}}));
  }
  json["iterations"] = raw_json(json_array(iterations));
  json["row_changes"] = raw_json(row_changes_json(task.changes));
  return json;
}

}  // namespace

std::string problems_json(const std::vector<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) list.push_back(problem_json(problem));
  return to_text(list);
}

std::string plan_json(const JobVersion& version, const std::vector<PlannedTask>& tasks) {
  Json list = Json::array();
  for (const PlannedTask& planned : tasks) list.push_back(task_json(planned));
  return to_text({{"job_id", version.id},
                  {"name", version.job().name},
                  {"diagnostics", raw_json(problems_json(version.warnings))},
                  {"tasks", std::move(list)}});
}

std::string repair_preview_json(store::Id run_id, const std::vector<TaskPreview>& tasks) {
  Json list = Json::array();
  for (const TaskPreview& task : tasks) list.push_back(task_json(task));
  return to_text({{"run_id", run_id}, {"dry_run", true}, {"tasks", std::move(list)}});
}

}  // namespace rowcall::service
