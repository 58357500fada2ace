#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "model/document.h"
#include "model/report.h"

namespace rowcall::model {

// Reads typed values out of a document. Each function takes null for a setting that is absent, and gives nothing
// for that, for a gap, and for a value of the wrong type, which it reports. Scalars are converted in place, as the
// Databricks CLI converts them, so that the document ends up as the Jobs API would write it.
class Fields {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit Fields(Report& report) : report_(report) {}

  Report& report() const { return report_; }

  Node* required(Node& parent, std::string_view name);
  Node* map(Node* node);
  std::span<Node> members(Node* node);
  std::span<Node> elements(Node* node);
  const Node* text(Node* node);
  std::optional<bool> boolean(Node* node);
  std::optional<std::int64_t> integer(Node* node, std::int64_t least, std::int64_t most);
  // A position in `names`.
  std::optional<std::size_t> choice(Node* node, std::span<const std::string_view> names);

  // Lists the members of `ignored` that `map` sets, and reports those that are in neither list.
  void check_names(const Node& map, Names used, Names ignored = {}, Severity unknown = Severity::warning);

  // Notes that a needed value exists only on Databricks, or reports the problem if it is an error.
  void lack(Problem problem);
  // The first such value since the last call.
  std::optional<Problem> take_lack() { return std::exchange(lack_, std::nullopt); }

 private:
  bool has_value(const Node* node);
  void wrong_type(const Node& node, std::string_view wanted, std::string hint = {});

  Report& report_;
  std::optional<Problem> lack_;
};

}  // namespace rowcall::model
