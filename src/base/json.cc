#include "base/json.h"

#include "base/error.h"
#include "base/json_text.h"

namespace rowcall {
namespace {

void write(const Json& json, std::string& text) {
  if (json.is_binary()) {
    text.append(json.get_binary().begin(), json.get_binary().end());
  } else if (json.is_string()) {
    text += json_quote(json.get_ref<const std::string&>());
  } else if (json.is_structured()) {
    text += json.is_object() ? '{' : '[';
    for (auto each = json.begin(); each != json.end(); ++each) {
      if (each != json.begin()) text += ',';
      if (json.is_object()) text += json_quote(each.key()) + ':';
      write(*each, text);
    }
    text += json.is_object() ? '}' : ']';
  } else {
    text += json.dump();
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw Error("INVALID_JSON", error.what());
  }
}

Json raw_json(std::string_view json_text) {
  return Json::binary(std::vector<std::uint8_t>(json_text.begin(), json_text.end()));
}

std::string to_text(const Json& json) {
  std::string text;
  write(json, text);
  return text;
}

}  // namespace rowcall
