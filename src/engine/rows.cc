#include "engine/rows.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include <fmt/format.h>

#include "base/error.h"
#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::engine {
namespace {

using Columns = std::vector<std::pair<std::string, std::string>>;

const std::string* find_column(const Columns& columns, std::string_view name) {
  auto found = std::ranges::find(columns, name, &Columns::value_type::first);
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const auto& column) { return equals_ignoring_case(column.first, name); });
  }
  return found == columns.end() ? nullptr : &found->second;
}

std::vector<std::string> names_of(const Columns& columns) {
  std::vector<std::string> names;
  for (const auto& [name, value] : columns) names.push_back(name);
  return names;
}

std::string with_sorted_columns(std::string_view row) {
  if (!row.starts_with('{')) return std::string(row);
  Columns columns = json_members(row);
  std::ranges::sort(columns);
  std::string text = "{";
  for (const auto& [name, value] : columns) text += fmt::format("{}:{},", json_quote(name), value);
  return text;
}

std::string key_of(std::string_view row, const std::vector<std::string>& key) {
  const Columns columns = columns_of(row);
  std::string text;
  for (const std::string& name : key) {
    const std::string* value = find_column(columns, name);
    if (value == nullptr) {
      throw Error("UNKNOWN_COLUMN",
                  fmt::format("the loop's key is '{}', but a row has only {}", name, join(names_of(columns), ", ")));
    }
    text += json_quote(*value);
  }
  return text;
}

}  // namespace

Columns columns_of(std::string_view row) {
  if (!row.starts_with('{')) return {{"input", json_unquote(row)}};
  Columns columns = json_members(row);
  for (auto& [name, value] : columns) value = json_unquote(value);
  return columns;
}

RowFilter::RowFilter(const std::vector<std::string>& terms) {
  for (const std::string& text : terms) {
    const std::size_t equals = text.find('=');
    const bool is_negated = equals != std::string::npos && equals > 0 && text[equals - 1] == '!';
    const std::string column(trim(text.substr(0, equals - (is_negated ? 1 : 0))));
    if (equals == std::string::npos || column.empty()) {
      throw UsageError("INVALID_FILTER", fmt::format("'{}' is not of the form COLUMN=VALUE or COLUMN!=VALUE", text));
    }
    auto term = std::ranges::find(terms_, column, &Term::column);
    if (term == terms_.end()) term = terms_.insert(term, {column});
    std::string_view value = std::string_view(text).substr(equals + 1);
    // Written as in SQL, with spaces round the sign or quotes round the value, it means the same.
    std::vector<std::string>& values = is_negated ? term->unwanted : term->wanted;
    values.emplace_back(value);
    value = trim(value);
    const bool is_quoted = value.size() > 1 && value.starts_with('\'') && value.ends_with('\'');
    if (is_quoted || text.starts_with(column + " "))
      values.emplace_back(is_quoted ? value.substr(1, value.size() - 2) : value);
  }
}

bool RowFilter::matches(std::string_view row) const {
  if (terms_.empty()) return true;
  const Columns columns = columns_of(row);
  if (first_columns_.empty()) first_columns_ = names_of(columns);
  bool all_match = true;
  for (const Term& term : terms_) {
    const std::string* value = find_column(columns, term.column);
    term.was_found |= value != nullptr;
    all_match &= value != nullptr && std::ranges::count(term.unwanted, *value) == 0 &&
                 (term.wanted.empty() || std::ranges::count(term.wanted, *value) > 0);
  }
  return all_match;
}

void RowFilter::check_columns() const {
  for (const Term& term : terms_) {
    if (term.was_found || first_columns_.empty()) continue;
    throw UsageError("UNKNOWN_COLUMN", fmt::format("no row has a column '{}'", term.column), {},
                     "the columns are " + join(first_columns_, ", "));
  }
}

std::vector<std::optional<Index>> match_rows(const std::vector<std::string>& old_rows,
                                             const std::vector<std::string>& new_rows,
                                             const std::vector<std::string>& key) {
  std::vector<std::optional<Index>> matches(new_rows.size());
  std::vector<bool> taken(old_rows.size());
  const auto pair_by = [&](const std::function<std::string(std::string_view)>& identity) {
    std::unordered_map<std::string, std::vector<Index>> candidates;  // The earliest is last.
    for (Index old = std::ssize(old_rows) - 1; old >= 0; --old) {
      if (!taken[old]) candidates[identity(old_rows[old])].push_back(old);
    }
    for (std::size_t row = 0; row < new_rows.size(); ++row) {
      if (matches[row]) continue;
      const auto found = candidates.find(identity(new_rows[row]));
      if (found == candidates.end() || found->second.empty()) continue;
      matches[row] = found->second.back();
      taken[found->second.back()] = true;
      found->second.pop_back();
    }
  };
  pair_by([](std::string_view row) { return std::string(row); });  // Most rows pair here, unparsed.
  pair_by(with_sorted_columns);
  if (!key.empty()) pair_by([&](std::string_view row) { return key_of(row, key); });
  return matches;
}

bool same_row(std::string_view left, std::string_view right) {
  return left == right || with_sorted_columns(left) == with_sorted_columns(right);
}

}  // namespace rowcall::engine
