#include "sql/script/sql_states.h"

#include <map>
#include <string>

#include "base/text.h"

namespace rowcall::sql {
namespace {

// A SQLSTATE and then its classes, on each line.
constexpr std::string_view of_spark =
#include "sql/script/spark_states.inc"
    ;
// Classes of Delta and Unity Catalog that Rowcall raises, or that scripts commonly handle.
constexpr std::string_view of_databricks =
    "21506 DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE\n"
    "22001 DELTA_EXCEED_CHAR_VARCHAR_LIMIT\n"
    "22005 DELTA_FAILED_TO_MERGE_FIELDS\n"
    "23001 DELTA_VIOLATE_CONSTRAINT_WITH_VALUES\n"
    "23502 DELTA_NOT_NULL_CONSTRAINT_VIOLATED\n"
    "23512 DELTA_NEW_CHECK_CONSTRAINT_VIOLATION DELTA_NEW_NOT_NULL_VIOLATION\n"
    "42501 INSUFFICIENT_PERMISSIONS PERMISSION_DENIED\n"
    "42704 NO_SUCH_CATALOG_EXCEPTION UC_VOLUME_NOT_FOUND\n"
    "44000 DELTA_REPLACE_WHERE_MISMATCH\n";

}  // namespace

std::optional<std::string_view> find_sql_state(std::string_view error_class) {
  static const TextMap states = [] {
    TextMap by_class;
    for (const std::string& line : split(std::string(of_spark).append(of_databricks), '\n')) {
      const std::vector<std::string> words = split(line, ' ');
      for (std::size_t i = 1; i < words.size(); ++i) by_class.emplace(words[i], words[0]);
    }
    return by_class;
  }();
  if (const auto found = states.find(error_class.substr(0, error_class.find('.'))); found != states.end())
    return found->second;
  // A script may well handle an error of Delta or Unity Catalog that cannot arise here.
  if (error_class.starts_with("DELTA_") || error_class.starts_with("UC_")) return general_sql_state;
  return std::nullopt;
}

}  // namespace rowcall::sql
