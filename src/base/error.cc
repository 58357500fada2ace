#include "base/error.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall {
namespace {

// Minified JSON and generated SQL can be one huge line, so only the part round the caret is shown.
std::string excerpt_with_caret(std::string_view line, int column) {
  constexpr int shown_before = 80;
  constexpr int shown_after = 60;
  const int before = std::max(column - 1, 0);
  const int skipped = std::max(before - shown_before, 0);
  line.remove_prefix(first_characters(line, skipped).size());
  const std::string_view head = first_characters(line, before - skipped);
  const std::string_view tail = first_characters(line.substr(head.size()), shown_after);
  const std::string lead = (skipped > 0 ? "..." : "") + printable(head);
  std::string text = "\n    " + lead + printable(tail) + (head.size() + tail.size() < line.size() ? "..." : "");
  if (column > 0) text += "\n    " + std::string(display_width(lead), ' ') + "^";
  return text;
}

}  // namespace

std::string to_string(const Place& place) {
  std::string text = place.file;
  if (place.line > 0) text += fmt::format("{}{}", text.empty() ? "line " : ":", place.line);
  if (place.line > 0 && place.column > 0) text += fmt::format(":{}", place.column);
  return text;
}

std::string summarize(const Problem& problem) {
  std::string text = to_string(problem.place);
  if (!text.empty()) text += ": ";
  if (!problem.code.empty()) text += fmt::format("[{}] ", problem.code);
  return text + problem.message;
}

std::string describe(const Problem& problem) {
  std::string text = summarize(problem);
  if (!problem.excerpt.empty()) text += excerpt_with_caret(problem.excerpt, problem.place.column);
  if (!problem.hint.empty()) text += "\n  hint: " + problem.hint;
  return text;
}

Error::Error(Problem problem) : std::runtime_error(summarize(problem)), problem_(std::move(problem)) {}

Error::Error(std::string code, std::string message, Place place, std::string hint)
    : Error(Problem{std::move(code), std::move(message), std::move(place), std::move(hint)}) {}

Problem problem_of(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return error->problem();
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return {"OUT_OF_MEMORY", "Rowcall ran out of memory"};
  if (dynamic_cast<const std::system_error*>(&exception) != nullptr) return {"IO_ERROR", exception.what()};
  return {"INTERNAL_ERROR", exception.what()};
}

Error system_failure(std::string_view action) {
  return {"IO_ERROR", fmt::format("cannot {}: {}", action, std::generic_category().message(errno))};
}

void invariant_broken(const char* condition, std::source_location where) {
  fmt::print(stderr, "rowcall: internal error at {}:{}: {} does not hold\n", where.file_name(), where.line(),
             condition);
  std::abort();
}

}  // namespace rowcall
