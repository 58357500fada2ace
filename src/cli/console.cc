#include "cli/console.h"

#include <fmt/format.h>

#include "base/passwords.h"
#include "base/text.h"

namespace rowcall::cli {

bool Console::out(std::string_view text) {
  constexpr std::size_t buffer_bytes = std::size_t{64} * 1024;
  conceals_ ? buffer_ += without_url_passwords(text) : buffer_ += text;
  if (buffer_.size() >= buffer_bytes) flush();
  return is_read_;
}

void Console::err(std::string_view text) {
  flush();
  write(Stream::err, without_url_passwords(text));
}

void Console::flush() {
  if (is_read_ && !buffer_.empty()) is_read_ = write(Stream::out, buffer_);
  buffer_.clear();
}

void Console::note(std::string_view text) { err(printable_lines(text) + "\n"); }

void Console::report(const Problem& problem) {
  note(fmt::format("{}: {}", problem.severity == Severity::error ? "error" : "warning", describe(problem)));
}

std::optional<TypedLine> Console::ask(std::string_view prompt, Patience patience) {
  flush();
  return read_line(prompt, patience);
}

std::stop_token Console::interruption() {
  const std::scoped_lock lock(interruption_mutex_);
  return interruption_.get_token();
}

bool Console::interrupt() {
  std::unique_lock lock(interruption_mutex_);
  std::stop_source source = interruption_;
  lock.unlock();
  return source.request_stop();
}

void Console::carry_on() {
  const std::scoped_lock lock(interruption_mutex_);
  if (interruption_.stop_requested()) interruption_ = {};
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of("\n\t"));
    shown += printable(part);
    if (part.size() < text.size()) shown += text[part.size()];
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return shown;
}

}  // namespace rowcall::cli
