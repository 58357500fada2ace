#include "tasks/debugger.h"

#include <fmt/format.h>

#include "tasks/context.h"
#include "tasks/live_output.h"

namespace rowcall::tasks {

std::optional<std::string> Debugger::ask(const Context& asker, Question question, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_turn = [&] { return is_closed_ || holder_ == nullptr || holder_ == &asker; };
  if (!changed_.wait(lock, stop, has_turn) || is_closed_) return std::nullopt;
  if (std::exchange(holder_, &asker) == nullptr) question.mark = mark_of(asker);
  question_ = std::move(question);
  changed_.wait(lock, stop, [&] { return is_closed_ || answer_; });
  question_.reset();
  is_answer_wanted_ = false;
  return std::exchange(answer_, std::nullopt);
}

void Debugger::leave(const Context& asker) {
  const std::scoped_lock lock(mutex_);
  if (holder_ != &asker) return;
  holder_ = nullptr;
  changed_.notify_all();
}

std::optional<Debugger::Question> Debugger::take_question() {
  const std::scoped_lock lock(mutex_);
  is_answer_wanted_ = question_.has_value();
  return std::exchange(question_, std::nullopt);
}

void Debugger::answer(std::optional<std::string> line) {
  const std::scoped_lock lock(mutex_);
  is_closed_ = is_closed_ || !line;
  if (is_answer_wanted_) answer_ = std::move(line);
  changed_.notify_all();
}

Json debugger_settings(const Context& context) {
  const Debugger* debugger = context.attempt.caller->debugger.get();
  if (debugger == nullptr || !debugger->settings.stops_at_failure) return nullptr;
  const std::optional<int>& port = debugger->settings.port;
  if (port && context.attempt.notebook_depth > 0) return nullptr;  // Its caller has the port.
  return {{"port", port ? Json(*port) : Json()}};
}

Json answer_for_debugger(std::string_view kind, const nlohmann::json& request, Context& context,
                         const std::stop_token& stop) {
  Debugger* debugger = context.attempt.caller->debugger.get();
  if (kind == "debug.leave") {
    if (debugger != nullptr) debugger->leave(context);
    return nullptr;
  }
  const std::string text = context.redactor()->redact(request.at("text").get_ref<const std::string&>());
  const auto line = debugger != nullptr ? debugger->ask(context, {"", text, request.at("prompt")}, stop) : std::nullopt;
  if (!line && request.at("is_breakpoint") && !stop.stop_requested())
    context.outcome.warn(
        fmt::format("task '{}' went on past a breakpoint, since nobody was at a terminal", context.attempt.task->key));
  return line ? Json(*line) : Json();
}

}  // namespace rowcall::tasks
