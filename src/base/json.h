#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace rowcall {

using Json = nlohmann::ordered_json;

// For JSON that Rowcall wrote. Numbers become doubles, so users' values go through base/json_text.h instead.
Json parse_json(std::string_view text);

// A node that `to_text` writes verbatim: the way to put a user's value into a document.
Json raw_json(std::string_view json_text);

// Compact JSON.
std::string to_text(const Json& json);

}  // namespace rowcall
