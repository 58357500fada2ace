#include "service/home/log.h"

#include <array>
#include <chrono>
#include <mutex>

#include <fmt/chrono.h>
#include <unistd.h>

#include "base/descriptor.h"

namespace rowcall::service {
namespace {

std::mutex log_mutex;
std::function<std::string(std::string_view)> log_filter;

}  // namespace

void filter_log(std::function<std::string(std::string_view json)> filter) {
  const std::scoped_lock lock(log_mutex);
  log_filter = std::move(filter);
}

void log(Level level, std::string_view event, const Json& fields) {
  constexpr std::array names{"info", "warning", "error"};
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  Json line{{"time", fmt::format("{:%FT%T}Z", now)}, {"level", names.at(static_cast<int>(level))}, {"event", event}};
  const std::scoped_lock lock(log_mutex);
  if (!log_filter && level != Level::error) return;
  for (const auto& [name, value] : fields.items())
    line[name] = log_filter ? raw_json(log_filter(to_text(value))) : value;
  write_all(STDERR_FILENO, to_text(line) + "\n");
}

}  // namespace rowcall::service
