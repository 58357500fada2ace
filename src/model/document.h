#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Settings as the user wrote them, in JSON or YAML, with every value knowing where it came from.
namespace rowcall::model {

// A file or a request's body. It must outlive the nodes that were read from it.
class Source {
 public:
  static constexpr std::size_t line_bytes_max = 65536;

  Source(std::string name, std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  Place place(std::size_t offset) const;
  // Empty for a line too long to be worth copying into each problem.
  std::string_view line(std::size_t offset) const;

 private:
  struct Position {
    int line = 1;
    int column = 1;
    std::size_t line_start = 0;
  };
  Position advance(Position position, std::size_t from, std::size_t to) const;
  Position position(std::size_t offset) const;

  std::string name_;
  std::string text_;
  std::vector<Position> checkpoints_;  // Evenly spaced, so that a place costs the same in one long line.
};

struct Spot {
  const Source* source = nullptr;  // Null for a value that no file holds.
  std::size_t offset = 0;

  Place place() const { return source != nullptr ? source->place(offset) : Place{}; }
};

// With the place and the excerpt filled in.
Problem problem_at(Spot spot, std::string code, std::string message, std::string hint = {},
                   Severity severity = Severity::error);

struct Node {
  // A gap stands for a value that could not be worked out. It matters only to a reader who needs that value.
  enum class Kind : std::uint8_t { null, boolean, number, text, list, map, gap };

  Kind kind = Kind::null;
  bool anchored = false;  // It defines a YAML anchor, or holds one.
  std::string text;       // A scalar's, with a number's digits as they were written.
  Spot spot;
  std::vector<Node> children;
  std::string key;  // Its name in the map that holds it.
  Spot key_spot;
  std::shared_ptr<const Problem> gap;  // An error, or a warning if only Databricks could have known the value.

  static Node of_text(std::string text, Spot spot = {});
  static Node of_integer(std::int64_t number, Spot spot = {});
  static Node of_gap(Problem why, Spot spot);

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::boolean || kind == Kind::number || kind == Kind::text; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }
  // Where to point for the setting as a whole.
  Spot name_spot() const { return key_spot.source != nullptr ? key_spot : spot; }

  // These search linearly. A member that is null counts as absent.
  Node* find(std::string_view name);
  const Node* find(std::string_view name) const;
  const Node& operator[](std::string_view name) const;  // A null node if absent.
  Node& member(std::string_view name);                  // Added if absent. Anything but a map first becomes one.
  Node take(std::string_view name);                     // Leaves null behind.
  // Keeps the key.
  void set_value(Node value);

  std::vector<std::string> keys() const;
};

// "a list", "text"
std::string_view describe_kind(const Node& node);
// The spot of `part` inside a text value, or of the value itself if it is not written there as it reads.
Spot spot_within(const Node& node, std::string_view part);

// Compact. Members that are null are left out, and a gap is the text that was written.
std::string to_json(const Node& node);

// Counts what copies of values add to a document, so that a small file cannot fill the memory.
class ExpansionBudget {
 public:
  static constexpr std::size_t values_max = 1'000'000;
  static constexpr std::size_t bytes_max = std::size_t{64} * 1024 * 1024;

  explicit ExpansionBudget(std::string_view cause) : cause_(cause) {}

  // These throw Error (LIMIT_EXCEEDED). `depth` is that of the place where the copy goes.
  void spend(const Node& copied, int depth, Spot spot);
  void spend_bytes(std::size_t bytes, Spot spot);

 private:
  std::string_view cause_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

Error too_deep(Spot spot);

}  // namespace rowcall::model
