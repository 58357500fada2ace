#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/json.h"

namespace rowcall::tasks {

class Context;

// Carries pdb's dialogue between attempts and the terminal of the command that started them. One attempt has the
// terminal from its first question until it goes on, and others wait. Safe to use from many threads.
class Debugger {
 public:
  struct Settings {
    bool stops_at_failure = false;
    std::optional<int> port;  // On which debugpy waits for an editor, in the place of pdb.
  };

  struct Question {
    std::string mark;  // Of the attempt, if it has only now got the terminal.
    std::string text;
    std::string prompt;
  };

  explicit Debugger(Settings given) : settings(given) {}

  // For the attempts. Nothing if nobody will answer.
  std::optional<std::string> ask(const Context& asker, Question question, const std::stop_token& stop);
  void leave(const Context& asker);

  // For the terminal.
  std::optional<Question> take_question();
  // Nothing says that there will be no more answers.
  void answer(std::optional<std::string> line);

  const Settings settings;

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  const Context* holder_ = nullptr;
  std::optional<Question> question_;
  bool is_answer_wanted_ = false;  // Not once its asker has been stopped.
  std::optional<std::string> answer_;
  bool is_closed_ = false;
};

// For the "enter" step of a new process.
Json debugger_settings(const Context& context);
// For the worker's "debug." requests.
Json answer_for_debugger(std::string_view kind, const nlohmann::json& request, Context& context,
                         const std::stop_token& stop);

}  // namespace rowcall::tasks
