#include <string>

#include "base/text.h"
#include "sql/script/program.h"

namespace rowcall::sql {
namespace {

// A SQLSTATE and then its classes, on each line.
constexpr std::string_view of_spark =
#include "sql/script/spark_states.inc"
    ;
// Classes of Delta and Unity Catalog that Rowcall raises, or that scripts commonly handle.
constexpr std::string_view of_databricks =
    "0AKDC DELTA_CLONE_UNSUPPORTED_SOURCE DELTA_DROP_COLUMN_ON_SINGLE_FIELD_SCHEMA DELTA_OPERATION_NOT_ALLOWED\n"
    "0AKDC DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN\n"
    "0AKDC DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN\n"
    "0AKDC WRONG_COLUMN_DEFAULTS_FOR_DELTA_ALTER_TABLE_ADD_COLUMN_NOT_SUPPORTED\n"
    "21506 DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE\n"
    "22001 DELTA_EXCEED_CHAR_VARCHAR_LIMIT\n"
    "22005 DELTA_FAILED_TO_MERGE_FIELDS\n"
    "23001 DELTA_VIOLATE_CONSTRAINT_WITH_VALUES\n"
    "23502 DELTA_NOT_NULL_CONSTRAINT_VIOLATED\n"
    "23512 DELTA_NEW_CHECK_CONSTRAINT_VIOLATION DELTA_NEW_NOT_NULL_VIOLATION\n"
    "42000 DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED\n"
    "42501 INSUFFICIENT_PERMISSIONS PERMISSION_DENIED\n"
    "42601 DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED DELTA_MERGE_UNRESOLVED_EXPRESSION\n"
    "42621 DELTA_INVALID_GENERATED_COLUMN_REFERENCES DELTA_NON_BOOLEAN_CHECK_CONSTRAINT\n"
    "42621 DELTA_NON_DETERMINISTIC_EXPRESSION_IN_GENERATED_COLUMN DELTA_UNSUPPORTED_EXPRESSION_CHECK_CONSTRAINT\n"
    "42621 DELTA_UNSUPPORTED_EXPRESSION_GENERATED_COLUMN\n"
    "42701 DELTA_CONFLICT_SET_COLUMN\n"
    "42704 DELTA_CONSTRAINT_DOES_NOT_EXIST NO_SUCH_CATALOG_EXCEPTION UC_VOLUME_NOT_FOUND\n"
    "42710 DELTA_CONSTRAINT_ALREADY_EXISTS\n"
    "42808 DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED\n"
    "42809 DELTA_CANNOT_MODIFY_APPEND_ONLY DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_TABLE\n"
    "428GU DELTA_READ_TABLE_WITHOUT_COLUMNS\n"
    "428H2 DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE\n"
    "429BQ DELTA_IDENTITY_COLUMNS_ALTER_NON_IDENTITY_COLUMN\n"
    "42K09 DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE DELTA_GENERATED_COLUMNS_DEPENDENT_COLUMN_CHANGE\n"
    "42K09 DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH\n"
    "42KDG DELTA_METADATA_MISMATCH\n"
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
