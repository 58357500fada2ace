#include "cli/invocation.h"

namespace rowcall::cli {

TextMap parse_environment(const std::vector<std::string>& entries) {
  TextMap environment;
  for (const std::string& entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

}  // namespace rowcall::cli
