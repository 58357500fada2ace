#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <poll.h>

namespace rowcall::tasks {

// The Python process at the other end of a socket, as those see it who answer its requests.
class PythonEnd {
 public:
  virtual ~PythonEnd() = default;

  // Throws Error if the process has gone.
  virtual std::string receive() = 0;
  // A failure shows in the next `receive`.
  virtual void send(std::string_view message) = 0;
  // Calls `work` with a token that is set once nobody waits for its result.
  virtual void while_alive(const std::function<void(const std::stop_token&)>& work) = 0;
};

// Calls `work` with a token that any of these events sets.
void while_silent(std::vector<pollfd> watched, const std::function<void(const std::stop_token&)>& work);

}  // namespace rowcall::tasks
