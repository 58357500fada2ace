#include "base/time.h"

#include <chrono>
#include <ctime>

#include <fmt/format.h>

namespace rowcall {

Millis now_ms() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
}

std::int64_t now_micros() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

std::string format_local_time(Millis instant) {
  const std::time_t seconds = instant / 1000;
  std::tm local{};
  localtime_r(&seconds, &local);
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &local)};
}

std::string format_duration(Millis span) {
  const Millis seconds = span / 1000;
  if (seconds < 1) return fmt::format("{} ms", span);
  if (seconds < 60) return fmt::format("{}.{} s", seconds, span % 1000 / 100);
  if (seconds < 3600) return fmt::format("{}m {:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h {:02}m", seconds / 3600, seconds / 60 % 60);
}

}  // namespace rowcall
