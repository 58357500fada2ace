#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/functions/registry.h"
#include "sql/values/time_zone.h"

// What reading and writing JSON and CSV share.
namespace rowcall::sql {

// The constant map at `index`, or an empty one, with its keys in lower case. `known` has the options that the function
// follows besides those for dates and times; any other is refused.
TermPtr record_options(const Call& call, std::size_t index, std::string_view known);

class Options {
 public:
  explicit Options(const Value& map) : map_(map) {}

  std::optional<std::string_view> find(std::string_view key) const;
  bool flag(std::string_view key, bool otherwise) const;

  // For a date or either kind of timestamp.
  std::string write_time(const Value& value, const Type& type) const;
  std::optional<Value> read_time(const std::string& text, const Type& type) const;

  // What a record that does not fit its schema gives: the fields that did, and its text if there is a field for that.
  Value malformed(Value partial, const Type& type, const Value& text) const;
  bool holds_malformed_text(const Field& field) const;

 private:
  const TimeZone& zone() const;
  std::optional<std::string_view> pattern(const Type& type) const;

  const Value& map_;
};

// Commas are ignored.
std::optional<Value> read_decimal(std::string text, const Type& type);

}  // namespace rowcall::sql
