// One line of CSV to a struct, and back.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/groups.h"
#include "sql/functions/records.h"
#include "sql/functions/text_values.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "sql/values/csv_fields.h"
#include "sql/values/decimal.h"
#include "sql/values/json_records.h"

namespace rowcall::sql {
namespace {

constexpr std::string_view dialect_options =
    "SEP DELIMITER QUOTE ESCAPE NULLVALUE IGNORELEADINGWHITESPACE IGNORETRAILINGWHITESPACE";

char one_byte(const Options& options, std::string_view key, char otherwise) {
  const auto text = options.find(key);
  if (text && text->size() != 1) throw unsupported(0, fmt::format("a CSV {} that is not one ASCII character", key));
  return text ? text->front() : otherwise;
}

// Spark trims what it writes, and not what it reads. A line end is a character like any other here.
CsvDialect dialect_of(const Options& options, bool writes) {
  CsvDialect dialect{.separator = std::string(options.find("sep").value_or(options.find("delimiter").value_or(","))),
                     .quote = one_byte(options, "quote", '"'),
                     .escape = one_byte(options, "escape", '\\'),
                     .trims_start = options.flag("ignoreleadingwhitespace", writes),
                     .trims_end = options.flag("ignoretrailingwhitespace", writes),
                     .takes_stray_quotes = true};
  if (dialect.separator == "\\t") dialect.separator = "\t";
  if (dialect.separator.empty() || dialect.separator.find('\\') != std::string::npos)
    throw unsupported(0, fmt::format("the separator '{}' in CSV", dialect.separator));
  return dialect;
}

std::string_view null_text_of(const Options& options) { return options.find("nullvalue").value_or(""); }

std::string_view trimmed(std::string_view text, const CsvDialect& dialect) {
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  while (dialect.trims_start && !text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (dialect.trims_end && !text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

Value read_line(const Inputs& in) {
  const Options options(in[1]);
  const std::string_view null_text = null_text_of(options);
  const std::vector<CsvFields::Field> cells = CsvFields::of_line(in[0].text, dialect_of(options, false));
  const Type type = options.without_malformed_text(in.result);
  Value row = Value::of_items({});
  bool fits = cells.size() == type.fields().size();
  for (std::size_t i = 0; i < std::min(cells.size(), type.fields().size()); ++i) {
    const auto value = cells[i].is_null(null_text) ? Value{} : value_of(cells[i].text, type.child(i), options.times);
    row.items.push_back(value.value_or(Value{}));
    fits = fits && value;
  }
  return options.record(std::move(row), !fits || in[0].text.empty(), in.result, in[0].text.empty() ? Value{} : in[0]);
}

void check_flat(const Call& call, const Type& type) {
  if (!type.is(Kind::structure))
    throw type_mismatch(call.offset, "UNEXPECTED_INPUT_TYPE", call.name + " works on a struct.");
  for (const Field& field : type.fields()) {
    if (field.type.kind() > Kind::day_time || field.type.is(Kind::binary))
      throw unsupported(call.offset, fmt::format("a field of type {} in {}", to_string(field.type), call.name));
  }
}

BoundPtr from_csv(Call& call) {
  const Type type = parse_schema(call.constant(1).text, call.offset);
  check_flat(call, type);
  const std::string known = fmt::format("{} MODE COLUMNNAMEOFCORRUPTRECORD", dialect_options);
  const BoundPtr options = record_options(call, 2, known);
  Options(options->value()).without_malformed_text(type);  // It checks that field's type.
  return kernel_call(call.offset, type, read_line, {call[0], options});
}

std::string quoted(std::string_view text, const CsvDialect& dialect) {
  std::string result(1, *dialect.quote);
  for (const char c : text) result.append(c == dialect.quote || c == dialect.escape ? 1 : 0, dialect.escape) += c;
  return result + *dialect.quote;
}

Value write_line(const Inputs& in) {
  const Options options(in[1]);
  const CsvDialect dialect = dialect_of(options, true);
  std::vector<std::string> cells;
  for (const Value& item : in[0].items) {
    const Type& type = in.types[0].child(cells.size());
    const std::string whole = item.is_null             ? std::string(null_text_of(options))
                              : type.is_datetime()     ? options.write_time(item, type)
                              : type.is(Kind::decimal) ? java_decimal_text(item.integer, type.scale())
                                                       : to_text(item, type);
    const std::string_view text = trimmed(whole, dialect);
    const bool needs_quotes = (text.empty() && !item.is_null) || (cells.empty() && text.starts_with('#')) ||
                              text.find(dialect.separator) != std::string_view::npos ||
                              text.find_first_of(std::string{*dialect.quote, '\r', '\n'}) != std::string_view::npos;
    cells.push_back(needs_quotes || options.flag("quoteall", false) ? quoted(text, dialect) : std::string(text));
  }
  return Value::of_text(join(cells, dialect.separator));
}

BoundPtr to_csv(Call& call) {
  check_flat(call, call.type(0));
  return kernel_call(call.offset, Kind::string, write_line,
                     {call[0], record_options(call, 1, fmt::format("{} QUOTEALL", dialect_options))});
}

BoundPtr schema_of_csv(Call& call) {
  if (!call[0]->is_literal() || call[0]->is_null())
    throw type_mismatch(call.offset, "NON_FOLDABLE_INPUT", "schema_of_csv needs a constant that is not NULL.");
  const Kernel kernel = [](const Inputs& in) {
    const Options options(in[1]);
    const std::string_view null_text = null_text_of(options);
    std::vector<Field> fields;
    for (const auto& [cell, was_quoted] : CsvFields::of_line(in[0].text, dialect_of(options, false))) {
      Type type = cell.empty() || cell == null_text ? Kind::string : Kind::null;
      widen_type(type, cell, options.times);
      fields.push_back({fmt::format("_c{}", fields.size()), type});
    }
    return Value::of_text(to_string(Type::nested(Kind::structure, std::move(fields))));
  };
  return kernel_call(call.offset, Kind::string, kernel, {call[0], record_options(call, 1, dialect_options)});
}

}  // namespace

Functions csv_functions() {
  return {
      {"from_csv", "=string =string any?", from_csv},
      {"to_csv", "any any?", to_csv},
      {"schema_of_csv", "=string any?", schema_of_csv},
  };
}

}  // namespace rowcall::sql
