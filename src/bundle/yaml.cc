#include "bundle/yaml.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <unordered_map>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/text.h"
#include "model/document_builder.h"

namespace rowcall::bundle {
namespace {

using model::Node;
using model::Spot;

constexpr const char* quote_references = "a value that starts with {{ needs quotes round it: \"{{...}}\"";

Error invalid(Spot spot, std::string_view cause, std::string hint = {}) {
  return Error(problem_at(spot, "INVALID_YAML", fmt::format("this is not valid YAML: {}", cause), std::move(hint)));
}

bool is_number(std::string_view text) {
  if (text.empty() || text.find_first_not_of("+-.0123456789eE") != std::string_view::npos) return false;
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end();
}

Node plain_scalar(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return {.kind = Node::Kind::boolean, .text = "true"};
  if (text == "false" || text == "False" || text == "FALSE") return {.kind = Node::Kind::boolean, .text = "false"};
  return {.kind = is_number(text) ? Node::Kind::number : Node::Kind::text, .text = text};
}

// yaml-cpp takes the end of the file for a closing quote.
bool is_unclosed(std::string_view written) {
  if (!written.starts_with('"') && !written.starts_with('\'')) return false;
  for (std::size_t i = 1; i < written.size(); ++i) {
    const bool escapes = written[0] == '"' ? written[i] == '\\' : written.substr(i).starts_with("''");
    if (!escapes && written[i] == written[0]) return false;
    if (escapes) ++i;
  }
  return true;
}

// yaml-cpp scans a whole [...] before it reports the first bracket, which for millions of them takes gigabytes.
void refuse_endless_brackets(const model::Source& source) {
  constexpr int open_max = 10'000;
  int open = 0;
  for (std::size_t i = 0; i < source.text().size(); ++i) {
    const char c = source.text()[i];
    if ((c == '[' || c == '{') && ++open > open_max) throw model::too_deep({&source, i});
    if ((c == ']' || c == '}') && open > 0) --open;
  }
}

// A map's own keys win. Among several merged maps the later wins, as in the Databricks CLI.
void apply_merge_key(Node& map) {
  const auto found = std::ranges::find(map.children, "<<", &Node::key);
  if (found == map.children.end()) return;
  Node merged = std::move(*found);
  map.children.erase(found);
  const std::vector<std::string> own = map.keys();
  std::set<std::string> present(own.begin(), own.end());
  const std::span<Node> others = merged.is_list() ? merged.children : std::span(&merged, 1);
  for (Node& other : std::views::reverse(others)) {
    if (!other.is_map()) throw invalid(merged.name_spot(), "'<<' needs a map, or a list of maps");
    for (Node& member : other.children) {
      if (present.insert(member.key).second) map.children.push_back(std::move(member));
    }
  }
}

class Events final : public YAML::EventHandler {
 public:
  Events(const model::Source& source, model::ExpansionBudget& aliases, model::Report& report)
      : source_(source), aliases_(aliases), builder_(report) {}

  Spot spot(const YAML::Mark& mark) const {
    return {&source_, std::min<std::size_t>(std::max(mark.pos, 0), source_.text().size())};
  }
  Node finish() { return builder_.finish(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.text = builder_.wants_key() ? "null" : "", .spot = spot(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw invalid(spot(mark), "an alias cannot be inside its own anchor");
    aliases_.spend(found->second, builder_.depth(), spot(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag == "!" && is_unclosed(source_.text().substr(spot(mark).offset))) {
      throw invalid(spot(mark), "this quote is never closed");
    }
    const bool is_typed = tag == "?" || tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool");
    if (!is_typed && tag != "!" && !tag.ends_with(":str")) {
      throw invalid(spot(mark), fmt::format("the tag {} is not supported", tag), "put the value in quotes");
    }
    Node node = is_typed && !builder_.wants_key() ? plain_scalar(value) : Node::of_text(value);
    node.spot = spot(mark);
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }

  void OnSequenceEnd() override { OnMapEnd(); }

  void OnMapEnd() override {
    Node node = builder_.close();
    if (node.is_map()) apply_merge_key(node);
    const YAML::anchor_t anchor = open_anchors_.back();
    open_anchors_.pop_back();
    add(std::move(node), anchor);
  }

 private:
  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (builder_.wants_key()) {
      throw invalid(spot(mark), "a list or a map cannot be a key", kind == Node::Kind::map ? quote_references : "");
    }
    builder_.open(kind, spot(mark));
    open_anchors_.push_back(anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      aliases_.spend(node, builder_.depth(), node.spot);
      anchors_[anchor] = node;
      node.anchored = true;
    }
    builder_.add(std::move(node));
  }

  const model::Source& source_;
  model::ExpansionBudget& aliases_;
  model::DocumentBuilder builder_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::unordered_map<YAML::anchor_t, Node> anchors_;
};

std::string hint_for(const YAML::Exception& error, Spot spot) {
  const std::string_view text = spot.source->text();
  if (text.starts_with("```")) return "remove the ``` lines round it";
  if (const std::size_t at = text.find(":\u00a0"); at != std::string_view::npos) {
    return fmt::format("line {} has a no-break space after a colon; type an ordinary one", spot.source->place(at).line);
  }
  const std::string_view line = spot.source->line(spot.offset);
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "indent with spaces, not tabs";
  }
  if (line.find(": {{") != std::string_view::npos || line.find("- {{") != std::string_view::npos) {
    return quote_references;
  }
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) return "an anchor must come earlier in the same file";
  return "check the indentation, and put text that holds ': ', '{' or '[' in quotes";
}

}  // namespace

Node read_yaml(const model::Source& source, model::ExpansionBudget& aliases, model::Report& report) {
  refuse_endless_brackets(source);
  std::istringstream stream{std::string(source.text())};
  Events events(source, aliases, report);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(events);
    Node document = events.finish();
    if (Events rest(source, aliases, report); parser.HandleNextDocument(rest)) {
      if (const Node second = rest.finish(); !second.is_null() || parser) {
        throw invalid(second.spot, "a second document starts here", "remove the '---', or check the indentation");
      }
    }
    if (document.spot.source == nullptr) document.spot = {&source, 0};
    return document;
  } catch (const YAML::Exception& error) {
    const Spot spot = events.spot(error.mark);
    throw invalid(spot, first_characters(error.msg, 200), hint_for(error, spot));
  }
}

}  // namespace rowcall::bundle
