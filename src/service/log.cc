#include "service/log.h"

#include <array>
#include <chrono>
#include <mutex>

#include <fmt/chrono.h>
#include <unistd.h>

#include "base/descriptor.h"

namespace rowcall::service {

void log(Level level, std::string_view event, const Json& fields) {
  constexpr std::array names{"info", "warning", "error"};
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  Json line{{"time", fmt::format("{:%FT%T}Z", now)}, {"level", names.at(static_cast<int>(level))}, {"event", event}};
  line.update(fields);
  const std::string text = to_text(line) + "\n";
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  write_all(STDERR_FILENO, text);
}

}  // namespace rowcall::service
