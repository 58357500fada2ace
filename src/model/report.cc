#include "model/report.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace rowcall::model {
namespace {

// The length stays, so that a caret keeps its place.
void conceal_urls(std::string& text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at)) {
    for (at += 3; at < text.size() && text[at] != ' '; ++at) text[at] = '*';
  }
}

// For a line that cannot be parsed, of which nothing more is known.
void conceal_credential(std::string& line) {
  const std::size_t key = std::min(line.find("password:"), line.find("token:"));
  if (key == std::string::npos) return;
  std::fill(line.begin() + static_cast<std::ptrdiff_t>(line.find(':', key) + 1), line.end(), '*');
}

}  // namespace

void Report::add(Problem problem) {
  std::size_t& count = problem.severity == Severity::error ? errors_ : warnings_;
  if (count > problems_max) return;
  if (!summaries_.insert(summarize(problem)).second) {
    // The same fault may be harmless to one reader and fatal to another.
    if (problem.severity != Severity::error) return;
    for (Problem& known : problems_) {
      if (known.severity == Severity::warning && known.place == problem.place && known.message == problem.message) {
        known = problem;
        ++errors_;
      }
    }
    return;
  }
  if (++count <= problems_max) problems_.push_back(std::move(problem));
}

void Report::error(Spot spot, std::string code, std::string message, std::string hint) {
  if (!is_full(Severity::error)) add(problem_at(spot, std::move(code), std::move(message), std::move(hint)));
}

void Report::warn(Spot spot, std::string code, std::string message, std::string hint) {
  if (is_full(Severity::warning)) return;
  add(problem_at(spot, std::move(code), std::move(message), std::move(hint), Severity::warning));
}

void Report::not_portable(Spot spot, std::string code, std::string message, std::string hint) {
  (this->*(strict_ ? &Report::error : &Report::warn))(spot, std::move(code), std::move(message), std::move(hint));
}

void Report::not_portable(Problem problem) {
  problem.severity = strict_ ? Severity::error : Severity::warning;
  add(std::move(problem));
}

void Report::ignore(std::string_view name, Spot spot) {
  if (ignored_.empty()) first_ignored_ = spot.place();
  if (!ignored_.contains(name)) ignored_.emplace(name);
}

std::string Report::suggestion(std::string_view name, const std::vector<std::string>& names, bool may_list) {
  constexpr std::size_t listed_max = 12;
  if (const std::optional<std::string> found = closest(name, names)) return fmt::format("did you mean '{}'?", *found);
  return !may_list || names.empty() || names.size() > listed_max ? "" : "choose from: " + join(names, ", ");
}

std::vector<Problem> Report::problems() const {
  std::vector<Problem> sorted = problems_;
  for (Problem& problem : sorted) {
    if (!confidential_files_.contains(problem.place.file)) continue;
    for (std::string* text : {&problem.message, &problem.hint, &problem.excerpt}) conceal_urls(*text);
    conceal_credential(problem.excerpt);
  }
  std::ranges::stable_sort(sorted, {}, [](const Problem& problem) {
    return std::tie(problem.place.file, problem.place.line, problem.place.column);
  });
  if (is_full(Severity::error) || is_full(Severity::warning)) {
    sorted.push_back({.code = "TOO_MANY_PROBLEMS",
                      .message = fmt::format("only the first {} errors and warnings are shown, and there are more",
                                             with_commas(problems_max)),
                      .severity = Severity::warning});
  }
  if (!ignored_.empty()) {
    sorted.push_back({.code = "IGNORED_SETTINGS",
                      .message = fmt::format("accepted, but ignored here: {}", fmt::join(ignored_, ", ")),
                      .place = first_ignored_,
                      .severity = Severity::warning});
  }
  return sorted;
}

}  // namespace rowcall::model
