#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/descriptor.h"

namespace rowcall {

// A program of ours that has a socket as its standard input, and prints to nowhere. A stop request kills it.
class ChildProgram {
 public:
  // Throws Error.
  ChildProgram(std::vector<std::string> arguments, std::vector<std::string> environment, const std::stop_token& stop);
  ChildProgram(const ChildProgram&) = delete;
  ChildProgram& operator=(const ChildProgram&) = delete;
  ~ChildProgram();

  int socket() const { return socket_.get(); }

 private:
  Descriptor socket_;
  pid_t pid_ = 0;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace rowcall
