#pragma once

#include "tasks/child_notebooks.h"
#include "tasks/libraries.h"

namespace rowcall::tasks {

// Answers a worker's "notebook." and "files." requests: its context, other notebooks, %pip, files and displays.
class NotebookRequests {
 public:
  NotebookRequests(Facilities& facilities, LibraryCache& libraries, Context& context)
      : facilities_(facilities), libraries_(libraries), context_(context), children_(facilities, context) {}

  Json answer(std::string_view kind, const nlohmann::json& request);
  // Call it when the worker has ended.
  void finish() { children_.finish(); }

  const PathMap& paths();

  WorkerSlots::Slot* slot = nullptr;
  std::optional<Interpreter> interpreter;  // For the attempt's next process; %pip changes it.
  bool has_installed = false;
  bool wants_restart = false;

 private:
  Json describe_context() const;
  Json api_access();
  Json install(std::vector<std::string> arguments, const fs::path& folder);

  Facilities& facilities_;
  LibraryCache& libraries_;
  Context& context_;
  std::optional<PathMap> paths_;
  std::optional<AttemptTokens::Token> token_;
  ChildNotebooks children_;
};

}  // namespace rowcall::tasks
