#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Users' values travel as JSON text and are only ever taken apart, never turned into doubles, so a DECIMAL(38)
// arrives whole. This header is cheap to compile; base/json.h has the document type.
namespace rowcall {

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_quote(std::string_view text);

// These throw Error (INVALID_JSON) unless `json` is one valid value of the kind named. Results are compact JSON.
std::string json_compact(std::string_view json);
std::vector<std::string> json_elements(std::string_view json_array);
std::vector<std::pair<std::string, std::string>> json_members(std::string_view json_object);

// A string's content; any other compact value as it is.
std::string json_unquote(std::string_view json);

// A row's values as an array of strings and nulls, which is how Databricks' API gives them.
std::string json_texts_of_row(std::string_view json_object);

// The array of the given JSON values.
std::string json_array(const std::vector<std::string>& elements);

}  // namespace rowcall
