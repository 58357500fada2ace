#include "sql/terms/lowering.h"

#include <iterator>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/limits.h"
#include "sql/terms/optimiser_guards.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {
namespace {

void append_literal(std::string& sql, const Value& value, const Type& type);

void append_string(std::string& sql, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    sql += "decode(unhex('" + to_hex(text) + "'))";
    return;
  }
  sql += '\'';
  for (const char c : text) sql.append(c == '\'' ? 2 : 1, c);
  sql += '\'';
}

void append_nested(std::string& sql, const Value& value, const Type& type) {
  const auto append_all = [&](const auto& append_one) {
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      if (i > 0) sql += ", ";
      append_one(i, value.items[i]);
    }
  };
  if (type.is(Kind::array)) {
    sql += '[';
    append_all([&](std::size_t, const Value& item) { append_literal(sql, item, type.child(0)); });
    sql += ']';
    return;
  }
  sql += type.is(Kind::map) ? "MAP {" : "{";
  append_all([&](std::size_t index, const Value& item) {
    if (type.is(Kind::structure)) {
      sql += fmt::format("f{}: ", index);
      append_literal(sql, item, type.child(index));
    } else {
      append_literal(sql, item.items[0], type.child(0));
      sql += ": ";
      append_literal(sql, item.items[1], type.child(1));
    }
  });
  sql += '}';
}

// Always inside a cast, so that DuckDB neither chooses its type nor takes it for a column's position.
void append_literal(std::string& sql, const Value& value, const Type& type) {
  if (type.is_datetime()) check_finite_time(value, type);
  sql += "CAST(";
  if (value.is_null) {
    sql += "NULL";
  } else if (type.is_nested()) {
    append_nested(sql, value, type);
  } else if (type.is(Kind::binary)) {
    sql += "unhex('" + to_hex(value.text) + "')";
  } else if (type.is(Kind::date)) {
    sql += fmt::format("DATE '1970-01-01' + {}", value.int64());
  } else if (type.is_datetime()) {
    sql += fmt::format("make_timestamp({})", value.int64());
  } else if (type.is_interval() || type.is(Kind::calendar_interval)) {
    sql += fmt::format("'{}'", value.integer);
  } else if (type.is(Kind::variant)) {
    append_string(sql, value.text);
  } else if (type.is_integral() || type.is(Kind::boolean)) {
    sql += to_text(value, type);
  } else {
    append_string(sql, to_text(value, type));
  }
  sql.append(" AS ").append(storage_type(type)) += ')';
}

struct Printer {
  void append(const Term& term, bool hides_columns = false) {
    if (sql.size() > lowered_bytes_limit) throw too_complex(term.offset, "bytes once expanded", lowered_bytes_limit);
    if (term.unfolded) return append(*term.unfolded);
    if (term.is_literal()) return append_literal(sql, term.value, term.type);
    has_long_in_list |= is_long_in_list(term);
    has_field |= reads_a_field(term);
    const bool is_call = term.pieces.empty();
    const bool is_opaque = hides_columns || (reads_whole_structs && reads_a_field(term));
    if (is_call) sql += fmt::format("{}({}", name_kernel(term), term.offset);
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      sql += is_call ? std::string_view(", ") : term.pieces[i];
      if (is_opaque) sql += "coalesce(";
      append(*term.operands[i], is_distinct_from(term));
      if (is_opaque) sql += ", NULL)";
    }
    sql += is_call ? std::string_view(")") : term.pieces.back();
  }

  const KernelNamer& name_kernel;
  bool reads_whole_structs = false;
  std::string sql;
  bool has_long_in_list = false;
  bool has_field = false;
};

}  // namespace

std::string lower(const TermPtr& term, const KernelNamer& name_kernel) {
  if (term->failure) throw Fault(*term->failure);
  Printer plain{name_kernel};
  plain.append(*term);
  if (!plain.has_long_in_list || !plain.has_field) return std::move(plain.sql);
  Printer guarded{name_kernel, true};
  guarded.append(*term);
  return std::move(guarded.sql);
}

std::string lower_string(std::string_view text) {
  std::string sql;
  append_string(sql, text);
  return sql;
}

void check_finite_time(const Value& value, const Type& type) {
  const Int128 bound =
      type.is(Kind::date) ? std::numeric_limits<std::int32_t>::max() : std::numeric_limits<std::int64_t>::max();
  if (value.integer >= bound || value.integer <= -bound)
    throw unsupported(0, fmt::format("the very first and last values of {}", to_string(type)));
}

std::string storage_type(const Type& type) {
  switch (type.kind()) {
    case Kind::null:
      return "BOOLEAN";
    case Kind::year_month:
      return "INT";
    case Kind::day_time:
      return "BIGINT";
    case Kind::calendar_interval:
      return "HUGEINT";
    case Kind::string:
    case Kind::variant:
      return "VARCHAR";
    case Kind::binary:
      return "BLOB";
    case Kind::timestamp_ntz:
      return "TIMESTAMP";
    case Kind::array:
      return storage_type(type.child(0)) + "[]";
    case Kind::map:
      return fmt::format("MAP({}, {})", storage_type(type.child(0)), storage_type(type.child(1)));
    case Kind::structure: {
      std::vector<std::string> fields;
      for (const Field& field : type.fields())
        fields.push_back(fmt::format("f{} {}", fields.size(), storage_type(field.type)));
      return "STRUCT(" + join(fields, ", ") + ")";
    }
    default:
      return to_string(type);
  }
}

}  // namespace rowcall::sql
