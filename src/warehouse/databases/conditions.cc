#include "warehouse/databases/conditions.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/values/cast.h"
#include "sql/values/datetime.h"
#include "sql/values/decimal.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Operator;
using sql::Value;
using Tests = RemoteColumn::Tests;

bool is_equality(Operator test) { return test == Operator::equal || test == Operator::in_list; }

// Infinity is read as a time in the year 1 or 9999.
bool is_ordinary(const Value& constant, const sql::Type& type, const RemoteColumn& column) {
  if (type.is_datetime()) {
    const std::int64_t year =
        sql::to_civil(type.is(Kind::date) ? constant.int64() : sql::day_of(constant.int64())).year;
    return year > 1 && year < 9999;
  }
  const auto fits = [&](unsigned char c) { return c > 0 && (c < 0x80 || column.tests != Tests::ascii_equality); };
  return std::ranges::all_of(constant.text, fits);
}

class Writer {
 public:
  Writer(Engine engine, const std::vector<RemoteColumn>& columns, const Quote& quote)
      : engine_(engine), columns_(columns), quote_(quote) {}

  // Nothing if it keeps every row.
  std::optional<std::string> condition(const sql::RowTest& test) {
    if (test.op != Operator::conjunction && test.op != Operator::disjunction) {
      std::optional<std::string> text = on_column(test.op, test.comparison);
      is_exact = is_exact && text;
      return text;
    }
    std::vector<std::string> parts;
    for (const sql::RowTest& part : test.parts) {
      const std::optional<std::string> text = condition(part);
      if (!text && test.op == Operator::disjunction) return std::nullopt;
      if (text) parts.push_back(*text);
    }
    if (parts.empty()) return std::nullopt;
    return "(" + join(parts, test.op == Operator::conjunction ? " AND " : " OR ") + ")";
  }

  bool is_exact = true;

 private:
  std::optional<std::string> on_column(Operator test, const sql::ColumnFilter& filter) {
    const RemoteColumn& column = columns_[filter.column];
    const std::string name = quoted_name(engine_, column.name);
    if (column.tests == Tests::none || (test == Operator::is_null && column.makes_nulls)) return std::nullopt;
    is_exact = is_exact && !column.makes_nulls;
    if (test == Operator::is_null) return name + " IS NULL";
    if (test == Operator::is_not_null) return name + " IS NOT NULL";
    constexpr std::size_t list_max = 10'000;
    const auto fits = [&](const Value& constant) { return is_ordinary(constant, filter.type, column); };
    if (filter.constants.size() > list_max || !std::ranges::all_of(filter.constants, fits)) return std::nullopt;
    if (column.slack > 0) return near(name, column.slack, filter);
    if (column.tests != Tests::all && !is_equality(test)) {
      if (column.tests != Tests::bytes) return std::nullopt;
      return fmt::format("{} COLLATE \"C\" {} {}", name, sign_of(test), literal(filter.constants[0], filter));
    }
    is_exact = is_exact && column.tests == Tests::all;
    const std::string constants = join(sql::mapped(filter.constants,
                                                   [&](Value each) {
                                                     if (column.type.padding() > 0)
                                                       each.text.erase(each.text.find_last_not_of(' ') + 1);
                                                     return literal(each, filter);
                                                   }),
                                       ", ");
    return test == Operator::in_list ? fmt::format("{} IN ({})", name, constants)
                                     : fmt::format("{} {} {}", name, sign_of(test), constants);
  }

  std::optional<std::string> near(const std::string& name, sql::Int128 slack, const sql::ColumnFilter& filter) {
    is_exact = false;
    const auto [least, most] = std::ranges::minmax(sql::mapped(filter.constants, &Value::integer));
    if (filter.test == Operator::not_equal || std::max(most, -least) + slack >= sql::power_of_ten(sql::max_precision))
      return std::nullopt;
    std::vector<std::string> bounds;
    if (filter.test != Operator::less && filter.test != Operator::less_equal)
      bounds.push_back(name + " > " + literal(Value::of_integer(least - slack), filter));
    if (filter.test != Operator::greater && filter.test != Operator::greater_equal)
      bounds.push_back(name + " < " + literal(Value::of_integer(most + slack), filter));
    return bounds.size() == 1 ? bounds[0] : "(" + join(bounds, " AND ") + ")";
  }

  static const char* sign_of(Operator test) {
    constexpr std::array signs{"", "=", "<", "<=", ">", ">=", "<>"};
    return signs.at(static_cast<std::size_t>(test));
  }

  std::string literal(const Value& value, const sql::ColumnFilter& filter) const {
    return literal_of(engine_, value, filter.type, quote_);
  }

  const Engine engine_;
  const std::vector<RemoteColumn>& columns_;
  const Quote& quote_;
};

Error bad_partitions(std::string_view cause) {
  return {"INVALID_OPTION_VALUE", fmt::format("Cannot partition the read: {}.", cause)};
}

const RemoteColumn& partition_column(const Source& source, const std::vector<RemoteColumn>& columns) {
  const std::string name = source.parameter("partitionColumn");
  const auto found = std::ranges::find_if(columns, [&](const RemoteColumn& column) {
    return equals_ignoring_case(column.name, name) ||
           equals_ignoring_case(quoted_name(source.engine, column.name), name);
  });
  if (found == columns.end()) throw bad_partitions(fmt::format("there is no column `{}`", name));
  if (found->type.is_numeric() || found->type.is_datetime()) return *found;
  throw bad_partitions(
      fmt::format("`{}` is {}, and not a number, a date or a timestamp", name, to_string(found->type)));
}

}  // namespace

Conditions pushed_conditions(Engine engine, const std::vector<RemoteColumn>& columns, const sql::Narrowing& narrowing,
                             const Quote& quote) {
  std::vector<sql::RowTest> tests =
      sql::mapped(narrowing.filters, [](const sql::ColumnFilter& filter) { return sql::RowTest{filter.test, filter}; });
  tests.insert(tests.end(), narrowing.tests.begin(), narrowing.tests.end());
  Writer writer(engine, columns, quote);
  std::vector<std::string> all;
  for (const sql::RowTest& test : tests) {
    if (auto text = writer.condition(test)) all.push_back(*std::move(text));
  }
  return {std::move(all), writer.is_exact};
}

std::vector<std::string> partition_conditions(const Source& source, const std::vector<RemoteColumn>& columns) {
  const auto is_given = [&](const char* name) { return !source.parameter(name).empty(); };
  const auto given = std::ranges::count_if(std::array{"partitionColumn", "lowerBound", "upperBound"}, is_given);
  if (given == 0) return {};
  if (given < 3 || !is_given("numPartitions"))
    throw bad_partitions("it needs all of the options partitionColumn, lowerBound, upperBound and numPartitions");
  if (is_given("query"))
    throw bad_partitions("the option query cannot go with partitionColumn. Give a subquery as dbtable");
  const RemoteColumn& column = partition_column(source, columns);
  const sql::Type type = column.type.is_numeric() ? Kind::int64 : column.type;
  const auto bound = [&](const char* name) {
    if (const auto value = try_cast_text(source.parameter(name), type)) return value->integer;
    throw bad_partitions(fmt::format("the {} is no {}", name, to_string(type)));
  };
  const sql::Int128 lower = bound("lowerBound"), span = bound("upperBound") - lower;
  if (span < 0) throw bad_partitions("the lowerBound is above the upperBound");
  constexpr int partitions_max = 10'000;  // More would give the same rows.
  const sql::Int128 count = std::min<sql::Int128>(std::min(source.number("numPartitions", 1), partitions_max), span);
  if (count < 2) return {};
  const std::string name = quoted_name(source.engine, column.name);
  const auto cut = [&](sql::Int128 number) {
    return literal_of(source.engine, Value::of_integer(lower + span / count * number + (span % count + 1) / 2), type,
                      nullptr);
  };
  std::vector<std::string> conditions{fmt::format("{0} < {1} OR {0} IS NULL", name, cut(1))};
  for (sql::Int128 number = 1; number < count; ++number) {
    conditions.push_back(fmt::format("{} >= {}", name, cut(number)));
    if (number + 1 < count) conditions.back() += fmt::format(" AND {} < {}", name, cut(number + 1));
  }
  return conditions;
}

}  // namespace rowcall::warehouse
