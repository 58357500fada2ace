#include "sql/given_options.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall::sql {

bool GivenOptions::has(std::string_view name) const {
  return std::ranges::any_of(left_, [&](const auto& option) { return equals_ignoring_case(option.first, name); });
}

std::optional<std::string> GivenOptions::text(std::string_view name) {
  known_.emplace_back(name);
  const auto found =
      std::ranges::find_if(left_, [&](const auto& option) { return equals_ignoring_case(option.first, name); });
  return found == left_.end() ? std::nullopt : std::optional(left_.extract(found).mapped());
}

std::optional<std::string> GivenOptions::choice(std::string_view name, std::string_view choices) {
  const auto value = text(name);
  if (!value) return std::nullopt;
  const std::vector<std::string> words = split(choices, ' ');
  if (std::ranges::count(words, to_lower(*value)) > 0) return to_lower(*value);
  const std::string what = fmt::format("'{}' for the option {}", first_characters(*value, 100), name);
  const std::string hint = fmt::format("It takes {}.", join(words, ", "));
  throw illegal_ == nullptr ? unsupported(offset_, what, hint)
                            : Fault(offset_, illegal_, fmt::format("Cannot use {}.", what), hint);
}

bool GivenOptions::flag(std::string_view name, bool otherwise) {
  const auto value = choice(name, "true false");
  return value ? *value == "true" : otherwise;
}

bool GivenOptions::is_dynamic(bool otherwise) {
  const auto value = choice("partitionOverwriteMode", "static dynamic");
  return value ? *value == "dynamic" : otherwise;
}

void GivenOptions::refuse_the_rest(std::string_view whose) const {
  if (left_.empty()) return;
  const auto likely = closest(left_.begin()->first, known_);
  throw unsupported(offset_, fmt::format("the {} option {}", whose, left_.begin()->first),
                    likely ? fmt::format("Did you mean {}?", *likely) : "");
}

}  // namespace rowcall::sql
