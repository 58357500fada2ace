#include "api/browsing.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "api/caller_sql.h"
#include "sql/functions/registry.h"
#include "sql/lexer.h"

namespace rowcall::api {
namespace {

// By Unity Catalog's name: SQL's name, the code in java.sql.Types, and the size that JDBC reports.
constexpr std::string_view jdbc_types = R"((VALUES
  ('VOID', 'VOID', 0, NULL), ('BOOLEAN', 'BOOLEAN', 16, 1), ('BYTE', 'TINYINT', -6, 3), ('SHORT', 'SMALLINT', 5, 5),
  ('INT', 'INT', 4, 10), ('LONG', 'BIGINT', -5, 19), ('FLOAT', 'FLOAT', 6, 7), ('DOUBLE', 'DOUBLE', 8, 15),
  ('DECIMAL', 'DECIMAL', 3, 38), ('STRING', 'STRING', 12, NULL), ('BINARY', 'BINARY', -2, NULL), ('DATE', 'DATE', 91, 10),
  ('TIMESTAMP', 'TIMESTAMP', 93, 29), ('TIMESTAMP_NTZ', 'TIMESTAMP_NTZ', 93, 29), ('ARRAY', 'ARRAY', 2003, NULL),
  ('MAP', 'MAP', 2000, NULL), ('STRUCT', 'STRUCT', 2002, NULL), ('INTERVAL', 'INTERVAL', 1111, NULL),
  ('VARIANT', 'VARIANT', 1111, NULL)) jdbc(kind, name, code, size))";

struct Queries {
  std::string_view jdbc;   // {0} is an information_schema, and {1} the table above.
  std::string_view order;  // Of its columns.
  std::string_view shown;  // What SHOW makes of them.
};

// In the order of `Listing`.
constexpr std::array<Queries, 9> queries{{
    {"SELECT catalog_name TABLE_CAT FROM {0}.catalogs", "TABLE_CAT"},
    {R"(SELECT schema_name TABLE_SCHEM, catalog_name TABLE_CATALOG FROM {0}.schemata
        WHERE catalog_name RLIKE :catalog AND schema_name RLIKE :schema)",
     "TABLE_CATALOG, TABLE_SCHEM", "TABLE_SCHEM databaseName, TABLE_CATALOG catalog"},
    {R"(SELECT table_catalog TABLE_CAT, table_schema TABLE_SCHEM, table_name TABLE_NAME, kind TABLE_TYPE,
          coalesce(comment, '') REMARKS, string(NULL) TYPE_CAT, string(NULL) TYPE_SCHEM, string(NULL) TYPE_NAME,
          string(NULL) SELF_REFERENCING_COL_NAME, string(NULL) REF_GENERATION
        FROM (SELECT *, if(table_type = 'VIEW', 'VIEW', 'TABLE') kind FROM {0}.tables)
        WHERE table_catalog RLIKE :catalog AND table_schema RLIKE :schema AND table_name RLIKE :object
          AND kind RLIKE :types)",
     "TABLE_TYPE, TABLE_CAT, TABLE_SCHEM, TABLE_NAME",
     "TABLE_SCHEM namespace, TABLE_NAME tableName, false isTemporary, '' information, TABLE_CAT catalogName, "
     "TABLE_TYPE tableType, REMARKS remarks"},
    {R"(SELECT table_catalog TABLE_CAT, table_schema TABLE_SCHEM, table_name TABLE_NAME, column_name COLUMN_NAME,
          coalesce(code, 1111) DATA_TYPE,
          if(full_data_type ILIKE '%struct<%', name || substr(full_data_type, length(name) + 1), upper(full_data_type))
            TYPE_NAME,
          int(coalesce(character_maximum_length, numeric_precision, size)) COLUMN_SIZE, tinyint(NULL) BUFFER_LENGTH,
          numeric_scale DECIMAL_DIGITS, if(code IN (-6, -5, 3, 4, 5, 6, 8), 10, NULL) NUM_PREC_RADIX,
          if(is_nullable = 'YES', 1, 0) NULLABLE, coalesce(comment, '') REMARKS, column_default COLUMN_DEF,
          int(NULL) SQL_DATA_TYPE, int(NULL) SQL_DATETIME_SUB, int(NULL) CHAR_OCTET_LENGTH,
          ordinal_position ORDINAL_POSITION, is_nullable IS_NULLABLE, string(NULL) SCOPE_CATALOG,
          string(NULL) SCOPE_SCHEMA, string(NULL) SCOPE_TABLE, smallint(NULL) SOURCE_DATA_TYPE,
          is_identity IS_AUTO_INCREMENT, is_generated IS_GENERATEDCOLUMN
        FROM {0}.columns LEFT JOIN {1} ON kind = data_type
        WHERE table_catalog RLIKE :catalog AND table_schema RLIKE :schema AND table_name RLIKE :object
          AND column_name RLIKE :column)",
     "TABLE_CAT, TABLE_SCHEM, TABLE_NAME, ORDINAL_POSITION",
     "COLUMN_NAME col_name, TABLE_CAT catalogName, TABLE_SCHEM namespace, TABLE_NAME tableName, TYPE_NAME columnType, "
     "COLUMN_SIZE columnSize, DECIMAL_DIGITS decimalDigits, NUM_PREC_RADIX radix, string(NULLABLE = 1) isNullable, "
     "REMARKS remarks, ORDINAL_POSITION + 1 ordinalPosition, IS_AUTO_INCREMENT isAutoIncrement, "
     "IS_GENERATEDCOLUMN isGenerated"},
    {R"(SELECT routine_catalog FUNCTION_CAT, routine_schema FUNCTION_SCHEM, routine_name FUNCTION_NAME, comment REMARKS,
          if(data_type = 'TABLE_TYPE', 2, 1) FUNCTION_TYPE, specific_name SPECIFIC_NAME
        FROM {0}.routines WHERE routine_catalog RLIKE :catalog AND routine_schema RLIKE :schema AND routine_name RLIKE :object
        UNION ALL SELECT NULL, NULL, col, NULL, 0, col FROM explode(split(:built_in, ' ')) WHERE col RLIKE :object)",
     "FUNCTION_CAT, FUNCTION_SCHEM, FUNCTION_NAME",
     "FUNCTION_NAME functionName, FUNCTION_SCHEM namespace, FUNCTION_CAT catalogName, REMARKS remarks, "
     "FUNCTION_TYPE functionType, SPECIFIC_NAME specificName"},
    {R"(SELECT k.table_catalog TABLE_CAT, k.table_schema TABLE_SCHEM, k.table_name TABLE_NAME, column_name COLUMN_NAME,
          ordinal_position KEY_SEQ, constraint_name PK_NAME
        FROM {0}.key_column_usage k JOIN {0}.table_constraints
          USING (constraint_catalog, constraint_schema, constraint_name, table_name)
        WHERE constraint_type = 'PRIMARY KEY'
          AND k.table_catalog RLIKE :catalog AND k.table_schema RLIKE :schema AND k.table_name RLIKE :object)",
     "TABLE_CAT, TABLE_SCHEM, TABLE_NAME, KEY_SEQ",
     "COLUMN_NAME col_name, TABLE_CAT catalogName, TABLE_SCHEM namespace, TABLE_NAME tableName, KEY_SEQ keySeq, "
     "PK_NAME constraintName, 'PRIMARY KEY' constraintType"},
    {R"(SELECT p.table_catalog PKTABLE_CAT, p.table_schema PKTABLE_SCHEM, p.table_name PKTABLE_NAME,
          p.column_name PKCOLUMN_NAME, f.table_catalog FKTABLE_CAT, f.table_schema FKTABLE_SCHEM,
          f.table_name FKTABLE_NAME, f.column_name FKCOLUMN_NAME, f.ordinal_position KEY_SEQ, 3 UPDATE_RULE,
          3 DELETE_RULE, f.constraint_name FK_NAME, p.constraint_name PK_NAME, 7 DEFERRABILITY
        FROM {0}.referential_constraints r
        JOIN {0}.key_column_usage f USING (constraint_catalog, constraint_schema, constraint_name)
        JOIN {0}.key_column_usage p ON p.constraint_catalog = unique_constraint_catalog
          AND p.constraint_schema = unique_constraint_schema AND p.constraint_name = unique_constraint_name
          AND p.ordinal_position = f.position_in_unique_constraint
        WHERE f.table_catalog RLIKE :catalog AND f.table_schema RLIKE :schema AND f.table_name RLIKE :object
          AND p.table_catalog RLIKE :parent_catalog AND p.table_schema RLIKE :parent_schema
          AND p.table_name RLIKE :parent_object)",
     "FKTABLE_CAT, FKTABLE_SCHEM, FKTABLE_NAME, FK_NAME, KEY_SEQ",
     "FKCOLUMN_NAME col_name, FKTABLE_CAT catalogName, FKTABLE_SCHEM namespace, FKTABLE_NAME tableName, KEY_SEQ "
     "keySeq, "
     "FK_NAME constraintName, PKCOLUMN_NAME parentColName, PKTABLE_CAT parentCatalogName, "
     "PKTABLE_SCHEM parentNamespace, PKTABLE_NAME parentTableName, PK_NAME parentConstraintName, UPDATE_RULE "
     "updateRule, "
     "DELETE_RULE deleteRule, DEFERRABILITY deferrability"},
    {"VALUES ('TABLE'), ('VIEW') AS t(TABLE_TYPE)", "TABLE_TYPE"},
    {R"(SELECT name TYPE_NAME, code DATA_TYPE, size PRECISION, string(NULL) LITERAL_PREFIX, string(NULL) LITERAL_SUFFIX,
          string(NULL) CREATE_PARAMS, 1S NULLABLE, name = 'STRING' CASE_SENSITIVE, 3S SEARCHABLE,
          false UNSIGNED_ATTRIBUTE, false FIXED_PREC_SCALE, false AUTO_INCREMENT, string(NULL) LOCAL_TYPE_NAME,
          0S MINIMUM_SCALE, if(name = 'DECIMAL', 38S, 0S) MAXIMUM_SCALE, int(NULL) SQL_DATA_TYPE,
          int(NULL) SQL_DATETIME_SUB, if(code IN (-6, -5, 3, 4, 5, 6, 8), 10, NULL) NUM_PREC_RADIX FROM {1})",
     "DATA_TYPE, TYPE_NAME"},
}};

std::string whole(std::string_view expression) { return fmt::format("(?is)^(?:{})$", expression); }

std::string literally(char byte) {
  return (std::ispunct(static_cast<unsigned char>(byte)) != 0 ? "\\" : "") + std::string(1, byte);
}

// SHOW's patterns are regular expressions in which * stands for anything.
std::string matching_show_pattern(std::string_view pattern) { return whole(join(split(pattern, '*'), ".*")); }

warehouse::Script query_of(const Call& call, const Browsing& browsing, bool is_shown) {
  std::string catalog = "system";
  if (const std::string name = to_lower(browsing.catalog); !name.empty()) {
    const auto found = visible_objects(call, {name});
    if (!found.empty() && found[0]->remote) catalog = name;
  }
  const Queries& query = queries.at(static_cast<std::size_t>(browsing.listing));
  const std::string rows =
      fmt::format(fmt::runtime(query.jdbc), sql::backquote(catalog) + ".information_schema", jdbc_types);
  warehouse::Script script{
      fmt::format("SELECT {} FROM ({}) ORDER BY {}", is_shown ? query.shown : "*", rows, query.order)};
  script.named = {{"catalog", {browsing.names.catalog}},
                  {"schema", {browsing.names.schema}},
                  {"object", {browsing.names.object}},
                  {"column", {browsing.column}},
                  {"parent_catalog", {browsing.parent.catalog}},
                  {"parent_schema", {browsing.parent.schema}},
                  {"parent_object", {browsing.parent.object}},
                  {"types", {join(sql::mapped(browsing.table_types, matching_name), "|")}}};
  if (browsing.listing == Listing::functions) script.named["built_in"] = {join(sql::function_names(), " ")};
  return script;
}

class ShowReader {
 public:
  explicit ShowReader(std::string_view statement) : lexer_(statement) {}

  // Takes all of the words, and then a token of that kind if one is given, or takes nothing.
  std::optional<sql::Token> accept(std::string_view words, std::initializer_list<sql::TokenKind> kinds = {}) {
    sql::Lexer ahead = lexer_;
    sql::Token token;
    for (const std::string& word : split(words, ' ')) {
      token = ahead.next();
      if (!token.is(word)) return std::nullopt;
    }
    if (kinds.size() > 0) token = ahead.next();
    if (kinds.size() > 0 && std::ranges::count(kinds, token.kind) == 0) return std::nullopt;
    lexer_ = ahead;
    return token;
  }

  std::string name_after(std::string_view words) {
    const auto token = accept(words, {sql::TokenKind::word, sql::TokenKind::quoted_name});
    return token ? name_value(*token) : "";
  }

  std::string pattern_after(std::string_view words) {
    const auto token = accept(words, {sql::TokenKind::string});
    return token ? matching_show_pattern(string_value(*token)) : "";
  }

  bool has_ended() {
    accept(";");
    return lexer_.next().kind == sql::TokenKind::end;
  }

 private:
  sql::Lexer lexer_;
};

}  // namespace

std::string matching_name(std::string_view name) {
  std::string expression;
  for (const char byte : name) expression += literally(byte);
  return name.empty() ? "" : whole(expression);
}

std::string matching_jdbc_pattern(std::string_view pattern) {
  std::string expression;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char byte = pattern[at];
    if (byte == '\\' && at + 1 < pattern.size()) {
      expression += literally(pattern[++at]);
    } else {
      expression += byte == '%' || byte == '*' ? ".*" : byte == '_' ? "." : literally(byte);
    }
  }
  return pattern.empty() ? "" : whole(expression);
}

warehouse::Script browsing_query(const Call& call, const Browsing& browsing) { return query_of(call, browsing, false); }

std::optional<warehouse::Script> query_for_drivers_show(const Call& call, std::string_view statement) {
  constexpr auto forms = std::to_array<std::pair<std::string_view, Listing>>({{"SCHEMAS", Listing::schemas},
                                                                              {"TABLES", Listing::tables},
                                                                              {"COLUMNS", Listing::columns},
                                                                              {"FUNCTIONS", Listing::functions},
                                                                              {"KEYS", Listing::primary_keys},
                                                                              {"FOREIGN KEYS", Listing::foreign_keys}});
  ShowReader reader(statement);
  if (!reader.accept("SHOW")) return std::nullopt;
  const auto* form =
      std::ranges::find_if(forms, [&](const auto& each) { return reader.accept(each.first).has_value(); });
  if (form == forms.end()) return std::nullopt;
  Browsing browsing{form->second};
  if (!reader.accept("IN ALL CATALOGS")) {
    browsing.catalog = reader.name_after("IN CATALOG");
    // SHOW TABLES IN catalog LIKE '...' is about a schema of that name.
    if (browsing.catalog.empty() || equals_ignoring_case(browsing.catalog, "like")) return std::nullopt;
  }
  auto& [catalog, schema, object] = browsing.names;
  catalog = matching_name(browsing.catalog);
  schema = reader.pattern_after("SCHEMA LIKE");
  if (schema.empty()) schema = matching_name(reader.name_after("IN SCHEMA"));
  object = reader.pattern_after("TABLE LIKE");
  if (object.empty()) object = matching_name(reader.name_after("IN TABLE"));
  if (const std::string last = reader.pattern_after("LIKE"); !last.empty())
    (browsing.listing == Listing::schemas   ? schema
     : browsing.listing == Listing::columns ? browsing.column
                                            : object) = last;
  return reader.has_ended() ? std::optional(query_of(call, browsing, true)) : std::nullopt;
}

}  // namespace rowcall::api
