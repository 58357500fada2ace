#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/text.h"

namespace rowcall::cli {

// To a Python process of the user's own. See tasks::AttachedPython.
struct PythonLink {
  Descriptor socket;
  Descriptor bell;
};

// One use of the command, with all that it takes from its process, so that another process can carry it out.
struct Invocation {
  std::vector<std::string> arguments;
  fs::path folder;
  TextMap environment;
  std::optional<std::string> input;  // The text of --file or of standard input, where the command reads one.
  std::string handed_over;           // See Console::hand_over.
  std::shared_ptr<const PythonLink> python_link;  // For `attach`.
};

// To its end, or to somewhere past `bytes_max`, for the caller to refuse. Throws Error.
std::string read_standard_input(std::size_t bytes_max);

// From NAME=VALUE entries.
TextMap parse_environment(const std::vector<std::string>& entries);

}  // namespace rowcall::cli
