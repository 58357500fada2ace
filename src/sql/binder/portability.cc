#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/definitions.h"
#include "sql/binder/table_properties.h"

namespace rowcall::sql {
namespace {

// Those that Parquet does not take, of the column and of its fields.
void collect_odd_names(const std::string& name, const Type& type, std::set<std::string>& found) {
  if (name.find_first_of(" ,;{}()\n\t=") != std::string::npos) found.insert(name);
  if (!type.is_nested()) return;
  for (const Field& field : type.fields()) collect_odd_names(field.name, field.type, found);
}

std::set<std::string> odd_names(const Object& table) {
  std::set<std::string> found;
  for (const ColumnDefinition& column : table.columns) collect_odd_names(column.name, column.type, found);
  return found;
}

bool holds(const Object& table, Kind kind) {
  return std::ranges::any_of(table.columns, [&](const ColumnDefinition& each) { return each.type.contains(kind); });
}

bool has_feature(const Object& table, const std::string& name) {
  return !property(table, "delta.feature." + name).empty();
}

bool has_new_default(const Object& table, const Object* before) {
  return std::ranges::any_of(table.columns, [&](const ColumnDefinition& column) {
    if (!column.default_value) return false;
    return before == nullptr || std::ranges::none_of(before->columns, [&](const ColumnDefinition& old) {
             return old.name == column.name && old.default_value &&
                    old.default_value->text == column.default_value->text;
           });
  });
}

}  // namespace

std::string needs_property(std::string_view what, const Object& table, std::string_view key, std::string_view value) {
  return fmt::format("{} needs the table property '{}' = '{}' on Databricks, and {} lacks it", what, key, value,
                     quoted_name(table.path));
}

std::vector<std::string> unportable_columns(const Object& table, const Object* before) {
  std::vector<std::string> found;
  const auto is_new = [&](Kind kind) { return holds(table, kind) && (before == nullptr || !holds(*before, kind)); };
  const auto known = before == nullptr || maps_columns(*before) ? std::set<std::string>{} : odd_names(*before);
  for (const std::string& name : odd_names(table)) {
    if (maps_columns(table) || known.contains(name)) continue;
    found.push_back(
        needs_property(fmt::format("The name `{}`", printable(name)), table, "delta.columnMapping.mode", "name"));
    break;
  }
  if (has_new_default(table, before) && !has_feature(table, "allowColumnDefaults"))
    found.push_back(needs_property("A DEFAULT", table, "delta.feature.allowColumnDefaults", "supported"));
  if (before != nullptr && is_new(Kind::timestamp_ntz) && !has_feature(table, "timestampNtz"))
    found.push_back(needs_property("A first TIMESTAMP_NTZ column", table, "delta.feature.timestampNtz", "supported"));
  if (is_new(Kind::year_month) || is_new(Kind::day_time))
    found.push_back(fmt::format("Databricks cannot store an INTERVAL in the table {}", quoted_name(table.path)));
  const auto nests_void = [](const ColumnDefinition& each) {
    return each.type.is_nested() && each.type.contains(Kind::null) && !each.type.is(Kind::structure);
  };
  if (is_new(Kind::null) && std::ranges::any_of(table.columns, nests_void))
    found.push_back(
        fmt::format("Databricks cannot store an array or a map of VOID in the table {}", quoted_name(table.path)));
  return found;
}

}  // namespace rowcall::sql
