#include "sql/values/regex.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/regex.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/java_regex.h"

namespace rowcall::sql {
namespace {

// ICU counts its work in steps of about a tenth of a millisecond.
constexpr int backtracking_steps_limit = 50'000;

bool ends_line(std::string_view text) {
  return std::ranges::any_of(std::array{"\n", "\r", "\u0085", "\u2028", "\u2029"},
                             [&](const char* end) { return text.ends_with(end); });
}

class Regex {
 public:
  explicit Regex(std::string_view java) : java_(java), translated_(translate_regex(java)) {
    if (!translated_.simple.empty() || translated_.exact.empty())
      linear_ = std::make_unique<RE2>(translated_.simple, RE2::Quiet);
    if (linear_ && !linear_->ok()) linear_.reset();
  }

  const TranslatedRegex& translated() const { return translated_; }

  bool is_plain() const { return linear_ && !translated_.has_end_anchor && !translated_.has_word_boundary; }

  // Null if the text needs ICU.
  const RE2* linear_for(std::string_view text) const {
    if (translated_.has_word_boundary && std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; }))
      throw unsupported(0, "\\b on text beyond ASCII", "What it matches there depends on the version of Java.");
    return translated_.has_end_anchor && ends_line(text) ? nullptr : linear_.get();
  }

  void backtrack(std::string_view text, const std::function<bool(Groups)>& visit) {
    UErrorCode status = U_ZERO_ERROR;
    if (!matcher_) {
      auto made = std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(translated_.exact), 0, status);
      made->setTimeLimit(backtracking_steps_limit, status);
      if (status == U_REGEX_LOOK_BEHIND_LIMIT) throw unsupported(0, "a look-behind with no greatest length");
      if (status == U_REGEX_INVALID_BACK_REF) throw unsupported(0, "a back-reference to a group that does not exist");
      if (U_FAILURE(status) != 0) throw invalid_regex(java_);
      matcher_ = std::move(made);
    }
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows.
    const icu::LocalUTextPointer input(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
    matcher_->reset(input.getAlias());
    std::vector<std::string_view> groups(translated_.groups + 1);
    while (matcher_->find(status) != 0) {
      for (int i = 0; i < std::ssize(groups); ++i) {
        const std::int64_t start = matcher_->start64(i, status);
        groups[i] = start < 0 ? std::string_view() : text.substr(start, matcher_->end64(i, status) - start);
      }
      if (!visit(groups)) return;
    }
    if (U_FAILURE(status) != 0) {
      throw Error("LIMIT_EXCEEDED",
                  fmt::format("The pattern '{}' backtracks too much on one value.", first_characters(java_, 200)), {},
                  "Without look-arounds, back-references and the flag m, no pattern backtracks.");
    }
  }

 private:
  std::string java_;
  TranslatedRegex translated_;
  std::unique_ptr<RE2> linear_;
  std::unique_ptr<icu::RegexMatcher> matcher_;
};

// A column of rows nearly always has one pattern, so each thread keeps those that it last compiled.
Regex& compiled(std::string_view pattern) {
  constexpr std::size_t kept = 64;
  thread_local std::map<std::string, Regex, std::less<>> known;
  if (const auto found = known.find(pattern); found != known.end()) return found->second;
  if (known.size() >= kept) known.clear();
  return known.emplace(pattern, pattern).first->second;
}

}  // namespace

void for_each_match(std::string_view pattern, std::string_view text, const std::function<bool(Groups)>& visit) {
  Regex& regex = compiled(pattern);
  const RE2* linear = regex.linear_for(text);
  if (linear == nullptr) return regex.backtrack(text, visit);
  std::vector<std::string_view> groups(regex.translated().groups + 1);
  for (std::size_t from = 0;
       linear->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()));) {
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    if (!visit(groups) || start == text.size()) return;
    from = start + (groups[0].empty() ? first_characters(text.substr(start), 1) : groups[0]).size();
  }
}

bool has_match(std::string_view pattern, std::string_view text) {
  Regex& regex = compiled(pattern);
  if (const RE2* linear = regex.linear_for(text)) return RE2::PartialMatch(text, *linear);
  bool found = false;
  regex.backtrack(text, [&](Groups) { return !(found = true); });
  return found;
}

std::optional<std::size_t> group_named(std::string_view pattern, std::string_view name) {
  const auto& names = compiled(pattern).translated().named_groups;
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found->second);
}

std::optional<std::string> plain_regex(std::string_view pattern, std::int64_t group) try {
  const Regex& regex = compiled(pattern);
  const bool fits = regex.is_plain() && group >= 0 && group <= regex.translated().groups;
  return fits ? std::optional(regex.translated().simple) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // It is raised if a row gets that far.
}

Error invalid_regex(std::string_view pattern) {
  return {"INVALID_PARAMETER_VALUE.PATTERN",
          fmt::format("'{}' is not a regular expression.", first_characters(pattern, 200))};
}

}  // namespace rowcall::sql
