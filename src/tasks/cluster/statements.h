#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

// The little that Rowcall must know of SQL that Spark will read. It goes by tokens, so that it takes any statement.
namespace rowcall::tasks {

// Spark takes one statement, or one BEGIN ... END, at a time. Each is a part of `text`.
std::vector<std::string_view> split_statements(std::string_view text);

enum class Purpose {
  query,
  session,  // It only looks at the catalog or changes the session.
  write,    // Or it may.
};
Purpose purpose_of(std::string_view statement);
// If it may write: the name that it seems to write, or else its first word.
std::optional<std::string> target_of(std::string_view statement);

// With the cluster's name for its catalog, if it has the `parts` of a name that begins with one.
std::string map_catalog(std::string_view name, std::size_t parts, const TextMap& catalogs);

// Maps catalogs, and respells USE CATALOG and {{name}}, which only Databricks has. Lines keep their numbers.
// `values` are those of the parameters.
std::string adapt_statement(std::string_view statement, const TextMap& catalogs, const TextMap& values);

}  // namespace rowcall::tasks
