#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

// Java's regular expressions. RE2 runs those that it can, in linear time, and ICU the rest. All of these throw Error.
namespace rowcall::sql {

// Views of the text. The first is the whole match, and a group that took no part is empty.
using Groups = std::span<const std::string_view>;

// Calls `visit` with each match in turn, until it gives false.
void for_each_match(std::string_view pattern, std::string_view text, const std::function<bool(Groups)>& visit);
bool has_match(std::string_view pattern, std::string_view text);
std::optional<std::size_t> group_named(std::string_view pattern, std::string_view name);
// The pattern in RE2's syntax, if it means the same there for every text and has the group.
std::optional<std::string> plain_regex(std::string_view pattern, std::int64_t group);

Error invalid_regex(std::string_view pattern);

}  // namespace rowcall::sql
