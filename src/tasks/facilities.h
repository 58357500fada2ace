#pragma once

#include <functional>
#include <stop_token>

#include "base/cipher.h"
#include "tasks/attempt.h"
#include "tasks/attempt_tokens.h"
#include "warehouse/warehouse.h"

namespace rowcall::tasks {

// What the home offers to Python code beyond SQL and secrets.
struct Facilities {
  fs::path home_folder;
  fs::path cache_folder;
  fs::path workspace_folder;
  LocationSettings locations;
  AttemptTokens tokens;
  Cipher* cipher = nullptr;                                            // For journals.
  std::function<Outcome(const Attempt&, const std::stop_token&)> run;  // For dbutils.notebook.run.
  // Gives the URL of a new server on loopback. That ends with the last copy, and stops the statements that it runs.
  std::function<std::shared_ptr<const std::string>(std::shared_ptr<const Caller>, warehouse::SessionOptions)>
      open_server;
};

}  // namespace rowcall::tasks
