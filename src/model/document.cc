#include "model/document.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "base/text.h"

namespace rowcall::model {
namespace {

constexpr std::size_t checkpoint_bytes = 256;

// YAML also has numbers such as 007, +1 and .5.
bool is_json_number(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t whole = std::min(number.find_first_not_of("0123456789"), number.size());
  if (whole == 0 || (whole > 1 && number[0] == '0')) return false;
  return !number.substr(whole).starts_with('.') || number.substr(whole + 1, 1).find_first_of("0123456789") == 0;
}

void write_json(const Node& node, std::string& json) {
  if (node.is_null()) {
    json += "null";
  } else if (node.is_list() || node.is_map()) {
    json += node.is_map() ? '{' : '[';
    const std::size_t start = json.size();
    for (const Node& child : node.children) {
      if (node.is_map() && child.is_null()) continue;
      if (json.size() > start) json += ',';
      if (node.is_map()) json.append(json_quote(child.key)) += ':';
      write_json(child, json);
    }
    json += node.is_map() ? '}' : ']';
  } else if (node.kind == Node::Kind::boolean || (node.kind == Node::Kind::number && is_json_number(node.text))) {
    json += node.text;
  } else {
    json += json_quote(node.text);
  }
}

}  // namespace

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)), checkpoints_(1) {
  for (std::size_t end = checkpoint_bytes; end <= text_.size(); end += checkpoint_bytes) {
    checkpoints_.push_back(advance(checkpoints_.back(), end - checkpoint_bytes, end));
  }
}

Source::Position Source::advance(Position position, std::size_t from, std::size_t to) const {
  for (; from < to; ++from) {
    if (text_[from] == '\n') {
      position = {position.line + 1, 1, from + 1};
    } else if ((text_[from] & 0xC0) != 0x80) {
      ++position.column;
    }
  }
  return position;
}

Source::Position Source::position(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  return advance(checkpoints_[offset / checkpoint_bytes], offset - offset % checkpoint_bytes, offset);
}

Place Source::place(std::size_t offset) const {
  const Position found = position(offset);
  return {name_, found.line, found.column};
}

std::string_view Source::line(std::size_t offset) const {
  const std::string_view ahead = text().substr(position(offset).line_start, line_bytes_max);
  const std::string_view found = ahead.substr(0, ahead.find('\n'));
  return found.size() < line_bytes_max ? found : "";
}

Problem problem_at(Spot spot, std::string code, std::string message, std::string hint, Severity severity) {
  return {std::move(code),
          std::move(message),
          spot.place(),
          std::move(hint),
          std::string(spot.source != nullptr ? spot.source->line(spot.offset) : ""),
          severity};
}

Node Node::of_text(std::string text, Spot spot) { return {.kind = Kind::text, .text = std::move(text), .spot = spot}; }

Node Node::of_integer(std::int64_t number, Spot spot) {
  return {.kind = Kind::number, .text = std::to_string(number), .spot = spot};
}

Node Node::of_gap(Problem why, Spot spot) {
  return {.kind = Kind::gap, .spot = spot, .gap = std::make_shared<const Problem>(std::move(why))};
}

const Node* Node::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(children, name, &Node::key);
  return found == children.end() || found->is_null() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(std::as_const(*this).find(name)); }

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  const Node* found = find(name);
  return found != nullptr ? *found : absent;
}

Node& Node::member(std::string_view name) {
  if (!is_map()) set_value({.kind = Kind::map, .spot = spot});
  const auto found = std::ranges::find(children, name, &Node::key);
  return found != children.end() ? *found : children.emplace_back(Node{.spot = spot, .key = std::string(name)});
}

Node Node::take(std::string_view name) {
  Node* found = find(name);
  return found != nullptr ? std::exchange(*found, {.key = std::string(name)}) : Node{};
}

void Node::set_value(Node value) {
  value.key = std::move(key);
  value.key_spot = key_spot;
  *this = std::move(value);
}

std::vector<std::string> Node::keys() const {
  std::vector<std::string> names;
  names.reserve(children.size());
  for (const Node& child : children) names.push_back(child.key);
  return names;
}

std::string_view describe_kind(const Node& node) {
  constexpr std::string_view names[] = {"empty", "true or false", "a number", "text", "a list", "a map", "unknown"};
  return names[static_cast<std::size_t>(node.kind)];
}

Spot spot_within(const Node& node, std::string_view part) {
  if (node.spot.source == nullptr) return node.spot;
  const std::string_view text = node.spot.source->text();
  // Room for quotes, escapes and indentation, without reaching far into what follows.
  const std::size_t found = text.substr(std::min(node.spot.offset, text.size()), 2 * node.text.size() + 32).find(part);
  return {node.spot.source, node.spot.offset + (found == std::string_view::npos ? 0 : found)};
}

std::string to_json(const Node& node) {
  std::string json;
  write_json(node, json);
  return json;
}

void ExpansionBudget::spend(const Node& copied, int depth, Spot spot) {
  if (depth >= limits::document_depth && !copied.children.empty()) throw too_deep(spot);
  if (++values_ > values_max) {
    throw Error(
        problem_at(spot, "LIMIT_EXCEEDED",
                   fmt::format("{} expand to more than the limit of {} values", cause_, with_commas(values_max))));
  }
  spend_bytes(copied.text.size() + copied.key.size(), spot);
  for (const Node& child : copied.children) spend(child, depth + 1, spot);
}

void ExpansionBudget::spend_bytes(std::size_t bytes, Spot spot) {
  bytes_ += bytes;
  if (bytes_ > bytes_max) {
    throw Error(
        problem_at(spot, "LIMIT_EXCEEDED",
                   fmt::format("{} expand to more than the limit of {} MiB", cause_, bytes_max / limits::mebibyte)));
  }
}

Error too_deep(Spot spot) {
  return Error(problem_at(spot, "LIMIT_EXCEEDED",
                          fmt::format("the settings nest deeper than the limit of {} levels", limits::document_depth)));
}

}  // namespace rowcall::model
