#include "api/input.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/document_builder.h"
#include "sql/values/value.h"

namespace rowcall::api {

using model::Node;

Input Input::operator[](std::string_view member) const {
  if (*this) object();
  return Input((*node_)[member], fmt::format("{}{}{}", name_, name_.empty() ? "" : ".", member));
}

std::string Input::text() const {
  if (node_->kind != Node::Kind::text) throw wrong_type("a string");
  return node_->text;
}

std::int64_t Input::integer(std::int64_t least, std::int64_t most) const {
  const auto number = node_->is_scalar() ? parse_integer(node_->text) : std::nullopt;
  if (!number) throw wrong_type("a whole number");
  if (*number < least) throw refuse(fmt::format("must be at least {}, but it is {}", least, *number));
  if (*number > most) throw refuse(fmt::format("must be at most {}, but it is {}", most, *number));
  return *number;
}

const Node& Input::object() const {
  if (!node_->is_map()) throw wrong_type("an object");
  return *node_;
}

std::optional<std::int64_t> Input::maybe_integer(std::int64_t least, std::int64_t most) const {
  return *this ? std::optional(integer(least, most)) : std::nullopt;
}

bool Input::flag(bool fallback) const {
  if (!*this) return fallback;
  const std::string word = to_lower(node_->text);
  if (word != "true" && word != "false") throw wrong_type("true or false");
  return word == "true";
}

std::string Input::choice(const std::vector<std::string>& choices) const {
  std::string chosen = text_or(choices.front());
  if (std::ranges::count(choices, chosen) == 0) throw wrong_type("one of " + join(choices, ", "));
  return chosen;
}

std::vector<Input> Input::elements() const {
  if (*this && node_->spot.source == nullptr && !node_->is_list()) return {*this};  // Given once in a query string.
  if (*this && !node_->is_list()) throw wrong_type("a list");
  std::vector<Input> elements;
  elements.reserve(node_->children.size());
  for (const Node& child : node_->children) elements.emplace_back(child, fmt::format("{}[{}]", name_, elements.size()));
  return elements;
}

std::vector<std::string> Input::texts() const {
  std::vector<std::string> texts;
  for (const Input& element : elements()) texts.push_back(element.text());
  return texts;
}

std::vector<std::optional<std::string>> Input::nullable_texts() const {
  std::vector<std::optional<std::string>> texts;
  for (const Input& element : elements()) texts.push_back(element ? std::optional(element.text()) : std::nullopt);
  return texts;
}

TextMap Input::text_map() const {
  TextMap map;
  if (!*this) return map;
  for (const Node& member : object().children) {
    if (!member.is_scalar()) throw Input(member, name_ + "." + member.key).wrong_type("a string");
    map[member.key] = member.text;
  }
  return map;
}

Refusal Input::refuse(std::string_view complaint) const {
  return invalid(fmt::format("{} {}", name_.empty() ? "the body" : "'" + name_ + "'", complaint));
}

Refusal Input::wrong_type(std::string_view wanted) const {
  if (!*this) return refuse("is missing");
  const std::string found = node_->kind == Node::Kind::text ? fmt::format("\"{}\"", first_characters(node_->text, 60))
                            : node_->is_scalar()            ? std::string(first_characters(node_->text, 60))
                                                            : std::string(model::describe_kind(*node_));
  return refuse(fmt::format("must be {}, but it is {}", wanted, found));
}

Node read_input(const Request& request, const model::Source& body) {
  Node root{.kind = Node::Kind::map};
  if (!trim(body.text()).empty()) {
    try {
      model::Report repeated_keys;
      root = model::read_json(body, repeated_keys);
    } catch (const Error& error) {
      throw Refusal(400, "MALFORMED_REQUEST", summarize(error.problem()));
    }
    Input(root).object();
  }
  for (const auto& [name, value] : request.query) {
    if (valid_utf8_length(value) < value.size()) throw invalid(fmt::format("'{}' is not UTF-8", name));
    Node& member = root.member(name);
    if (member.is_null()) {
      member.set_value(Node::of_text(value));
      continue;
    }
    if (!member.is_list()) member.set_value({.kind = Node::Kind::list, .children = {member}});
    member.children.push_back(Node::of_text(value));
  }
  return root;
}

Page::Page(const Input& input, std::int64_t page_size) : size(page_size) {
  const Input token = input["page_token"];
  constexpr std::int64_t offset_max = 1'000'000'000'000;
  offset = (token.text_or("").empty() ? input["offset"] : token).maybe_integer(0, offset_max).value_or(0);
}

Json Page::with(std::string_view name, std::vector<Json> items) const {
  Json json{{"has_more", std::ssize(items) > size}};
  if (std::ssize(items) > size) {
    items.resize(size);
    json["next_page_token"] = std::to_string(offset + size);
  }
  if (offset > 0) json["prev_page_token"] = std::to_string(std::max<std::int64_t>(offset - size, 0));
  json[name] = std::move(items);
  return json;
}

KeyedPage::KeyedPage(const Input& input, std::int64_t page_size) : size(page_size) {
  const std::string token = input["page_token"].text_or("");
  if (token.size() % 2 != 0 || token.find_first_not_of("0123456789ABCDEF") != std::string::npos)
    throw input["page_token"].refuse("is not one that this route gave");
  after = sql::from_hex(token);
}

std::string KeyedPage::token_of(std::string_view key) { return sql::to_hex(key); }

Json KeyedPage::with(std::string_view name, std::vector<std::pair<std::string, Json>> items) const {
  Json json{{"has_more", std::ssize(items) > size}, {name, Json::array()}};
  if (std::ssize(items) > size) {
    items.resize(size);
    json["next_page_token"] = token_of(items.back().first);
  }
  for (auto& [key, item] : items) json[name].push_back(std::move(item));
  return json;
}

}  // namespace rowcall::api
