#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/functions/registry.h"
#include "sql/values/date_pattern.h"
#include "sql/values/session_zone.h"

// What reading and writing JSON and CSV share.
namespace rowcall::sql {

// The constant map at `index`, or an empty one, with its keys in lower case. `known` has the options that the function
// follows besides those for dates and times; any other is refused.
BoundPtr record_options(const Call& call, std::size_t index, std::string_view known);

class Options {
 public:
  explicit Options(const Value& map);

  std::optional<std::string_view> find(std::string_view key) const;
  bool flag(std::string_view key, bool otherwise) const;

  // For a date or either kind of timestamp.
  std::string write_time(const Value& value, const Type& type) const;

  // The type without the field for the text of a malformed record.
  Type without_malformed_text(const Type& type) const;
  // From what was read for that type. A malformed one has the fields that did fit, and its text.
  Value record(Value read, bool is_malformed, const Type& type, const Value& text) const;

  TimeFormats times;

 private:
  bool holds_malformed_text(const Field& field) const;
  const Value& map_;
};

inline constexpr std::string_view usual_corrupt_record_column = "_corrupt_record";
// Throws Error if it has that name but is no STRING.
bool is_corrupt_record_column(const Field& field, std::string_view name);

}  // namespace rowcall::sql
