#include "base/json_text.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace rowcall {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

// Writes a document again compactly, with numbers as they were written, one part for each value at `split_depth`.
class Splitter final : public nlohmann::json::json_sax_t {
 public:
  explicit Splitter(int split_depth) : split_depth_(split_depth) {}

  bool null() override { return scalar("null"); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*rounded*/, const string_t& written) override { return scalar(written); }
  bool string(string_t& value) override { return scalar(json_quote(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open("{"); }
  bool start_array(std::size_t /*size*/) override { return open("["); }
  bool end_object() override { return close('}'); }
  bool end_array() override { return close(']'); }

  bool key(string_t& name) override {
    if (depth_ > split_depth_) return scalar(json_quote(name) + ":");
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    throw Error("INVALID_JSON", std::string(first_characters(message.substr(message.find("] ") + 2), 300)));
  }

  Members parts;

 private:
  bool scalar(std::string_view text) {
    if (depth_ < split_depth_) return true;
    if (depth_ == split_depth_) parts.emplace_back(std::exchange(key_, {}), "");
    std::string& part = parts.back().second;
    if (!part.empty() && part.back() != '{' && part.back() != '[' && part.back() != ':') part += ',';
    part += text;
    return true;
  }

  bool open(std::string_view bracket) {
    scalar(bracket);
    if (++depth_ > limits::document_depth) {
      throw Error("LIMIT_EXCEEDED", fmt::format("JSON nests deeper than the limit of {}", limits::document_depth));
    }
    return true;
  }

  bool close(char bracket) {
    if (--depth_ >= split_depth_) parts.back().second += bracket;
    return true;
  }

  int split_depth_;
  int depth_ = 0;
  std::string key_;
};

Members split_at(std::string_view json, int depth) {
  Splitter splitter(depth);
  nlohmann::json::sax_parse(json, &splitter);
  return std::move(splitter.parts);
}

}  // namespace

std::string json_quote(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return fmt::format("\"{}\"", text);
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_compact(std::string_view json) { return std::move(split_at(json, 0).front().second); }

std::vector<std::string> json_elements(std::string_view json_array) {
  if (!trim(json_array).starts_with('[')) throw Error("INVALID_JSON", "expected a JSON array");
  std::vector<std::string> elements;
  for (auto& [key, value] : split_at(json_array, 1)) elements.push_back(std::move(value));
  return elements;
}

Members json_members(std::string_view json_object) {
  if (!trim(json_object).starts_with('{')) throw Error("INVALID_JSON", "expected a JSON object");
  return split_at(json_object, 1);
}

std::string json_unquote(std::string_view json) {
  if (!json.starts_with('"')) return std::string(json);
  if (json.find('\\') == std::string_view::npos) return std::string(json.substr(1, json.size() - 2));
  return nlohmann::json::parse(json).get<std::string>();
}

std::string json_texts_of_row(std::string_view json_object) {
  std::vector<std::string> texts;
  for (auto& [name, value] : json_members(json_object)) {
    texts.push_back(value == "null" || value.starts_with('"') ? std::move(value) : json_quote(value));
  }
  return json_array(texts);
}

std::string json_array(const std::vector<std::string>& elements) { return "[" + join(elements, ",") + "]"; }

}  // namespace rowcall
