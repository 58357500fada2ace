// Aggregate and window functions.
#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/registry.h"
#include "sql/terms/lowering.h"
#include "sql/values/decimal.h"

namespace rowcall::sql {
namespace {

// One of DuckDB's aggregates, with the call's DISTINCT, FILTER and OVER, on the rows where `present` is not NULL.
TermPtr aggregate(const Call& call, Type type, std::string_view name, const Terms& operands,
                  const TermPtr& present = nullptr) {
  Sql sql;
  (sql << name << (call.distinct ? "(DISTINCT " : "(")).list(operands) << ")";
  Terms filters;
  if (call.filter) filters.push_back(call.filter);
  if (present) filters.push_back(call.other("isnotnull", {present}));
  if (!filters.empty()) (sql << " FILTER (WHERE ").list(filters, " AND ") << ")";
  if (call.over) sql << " OVER (" << call.over << ")";
  return finish(sql.draft(call.over ? Term::Form::window : Term::Form::aggregate, std::move(type), call.offset));
}

TermPtr window(const Call& call, Type type, std::string_view name, const Terms& operands) {
  Sql sql;
  (sql << name << "(").list(operands) << (call.ignores_nulls ? " IGNORE NULLS" : "") << ") OVER (" << call.over << ")";
  return finish(sql.draft(Term::Form::window, std::move(type), call.offset));
}

// DuckDB sums and counts in wider types. A value that does not fit is a conversion error, reported as an overflow.
TermPtr narrowed(const TermPtr& term) {
  return native(term->offset, term->type, "CAST(? AS " + storage_type(term->type) + ")", {term});
}

TermPtr count(Call& call) {
  if (call.size() == 1) {
    const bool counts_rows = call[0]->is_literal() && !call[0]->value.is_null && !call.distinct;
    return aggregate(call, Kind::int64, "count", counts_rows ? Terms{} : call.arguments);
  }
  Terms present;
  for (const TermPtr& argument : call.arguments) present.push_back(call.other("isnotnull", {argument}));
  const TermPtr row =
      call.other("if", {call.other("#and", present), call.other("#row", call.arguments), literal(Kind::null, {})});
  return aggregate(call, Kind::int64, "count", {row});
}

Value divide_total(const Inputs& in) {
  const auto result = divide({in[0].integer, in.types[0].scale()}, {in[1].integer, 0}, in.result);
  if (!result) throw Error("ARITHMETIC_OVERFLOW", fmt::format("The result does not fit in {}.", to_string(in.result)));
  return Value::of_integer(*result);
}

TermPtr decimal_total(const Call& call) {
  return aggregate(call, Type::decimal(max_precision, call.type(0).scale()), "sum", call.arguments);
}

TermPtr sum(Call& call) {
  const Type& type = call.type(0);
  if (type.is_integral()) return narrowed(aggregate(call, Kind::int64, "sum", call.arguments));
  if (type.is_floating()) return aggregate(call, Kind::float64, "sum", {cast(call[0], Kind::float64)});
  return kernel_call(call.offset, Type::decimal(std::min(type.precision() + 10, max_precision), type.scale()),
                     divide_total, {decimal_total(call), int_literal(1)});
}

TermPtr average(Call& call) {
  const Type& type = call.type(0);
  if (!type.is(Kind::decimal)) return aggregate(call, Kind::float64, "avg", {cast(call[0], Kind::float64)});
  const Type result =
      Type::decimal(std::min(type.precision() + 4, max_precision), std::min(type.scale() + 4, max_precision));
  return kernel_call(call.offset, result, divide_total,
                     {decimal_total(call), aggregate(call, Kind::int64, "count", call.arguments)});
}

// The first argument in the row where the last is least or greatest.
TermPtr extreme(Call& call) {
  const std::string name = call.name.substr(0, 3);
  const TermPtr key = sort_key(call.arguments.back());
  if (key == call[0]) return aggregate(call, key->type, name, {key});
  return aggregate(call, call.type(0), "arg_" + name + "_null", {call[0], key}, key);
}

TermPtr first_or_last(Call& call) {
  if (call.size() > 1) call.ignores_nulls = call.constant(1).integer != 0;
  const std::string name = call.name.starts_with("last") ? "last" : "first";
  if (!call.over) return aggregate(call, call.type(0), name, {call[0]}, call.ignores_nulls ? call[0] : nullptr);
  if (call.filter) throw unsupported(call.offset, call.name + " with both FILTER and OVER");
  return window(call, call.type(0), name + "_value", {call[0]});
}

TermPtr collect(Call& call) {
  if (call.name == "collect_set") {
    if (call.type(0).contains(Kind::map)) throw call.wrong_type(0, "free of maps");
    call.distinct = true;
  }
  const Type type = Type::array(call.type(0));
  return call.other("coalesce",
                    {aggregate(call, type, "list", call.arguments, call[0]), literal(type, Value::of_items({}))});
}

TermPtr join_strings(Call& call) {
  const TermPtr separator = string_literal(call.size() > 1 ? call.constant(1).text : "");
  if (call.type(0).is(Kind::binary)) throw unsupported(call.offset, call.name + " of BINARY");
  return aggregate(call, Kind::string, "string_agg", {call[0], separator});
}

TermPtr percentile(Call& call) {
  const TermPtr share = call.size() > 1 ? call[1] : literal(Kind::float64, Value::of_real(0.5));
  if (call.size() > 1 && (call.constant(1).is_null || !(share->value.real >= 0 && share->value.real <= 1))) {
    throw type_mismatch(call.offset, "VALUE_OUT_OF_RANGE", "A percentile must be between 0 and 1.");
  }
  return aggregate(call, Kind::float64, "quantile_cont", {cast(call[0], Kind::float64), share});
}

// DuckDB raises an error where a value that is not finite makes Spark's result NaN.
TermPtr spread(Call& call) {
  const TermPtr finite = native(call.offset, Kind::float64, "CASE WHEN isfinite(?) THEN ? END", {call[0], call[0]});
  if (call[0]->is_volatile) return aggregate(call, Kind::float64, call.function->native, call.arguments);
  const TermPtr given = aggregate(call, Kind::int64, "count", call.arguments);
  return native(
      call.offset, Kind::float64, "CASE WHEN ? > greatest(?, ?) THEN CAST('NaN' AS DOUBLE) ELSE ? END",
      {given, aggregate(call, Kind::int64, "count", {finite}), int_literal(call.name.ends_with("_pop") ? 0 : 1),
       aggregate(call, Kind::float64, call.function->native, {finite})});
}

// DuckDB's aggregate, named in `native`, is Spark's.
TermPtr plain(Call& call) { return aggregate(call, call.type(0), call.function->native, call.arguments); }

TermPtr ranking(Call& call) {
  if (call.name == "ntile" && call.constant(0).integer < 1) {
    throw type_mismatch(call.offset, "VALUE_OUT_OF_RANGE", "The number of buckets of ntile must be positive.");
  }
  const bool is_share = call.name == "percent_rank" || call.name == "cume_dist";
  return narrowed(window(call, is_share ? Kind::float64 : Kind::int32, call.name, call.arguments));
}

TermPtr neighbour(Call& call) {
  Terms operands{call[0], call.size() > 1 ? call[1] : int_literal(1)};
  if (call.size() > 1 && call.constant(1).is_null) throw call.wrong_type(1, "a number");
  if (call.name == "nth_value" && call[1]->value.integer < 1) {
    throw type_mismatch(call.offset, "VALUE_OUT_OF_RANGE", "The offset of nth_value must be positive.");
  }
  if (call.size() > 2) {
    if (!casts_implicitly(call.type(2), call.type(0))) throw call.wrong_type(2, to_string(call.type(0)));
    operands.push_back(cast(call[2], call.type(0)));
  }
  return window(call, call.type(0), call.name, operands);
}

}  // namespace

Functions aggregate_functions() {
  Functions aggregates{
      {.names = "count", .signature = "any any*", .bind = count},
      {.names = "count_if",
       .signature = "boolean",
       .bind =
           [](Call& call) {
             return aggregate(call, Kind::int64, "count",
                              {native(call.offset, Kind::boolean, "nullif(?, false)", call.arguments)});
           }},
      {.names = "sum", .signature = "number", .bind = sum},
      {.names = "avg mean", .signature = "number", .bind = average},
      {.names = "min max", .signature = "any", .bind = extreme},
      {.names = "min_by max_by", .signature = "any any", .bind = extreme},
      {.names = "first first_value any_value last last_value",
       .signature = "any boolean?",
       .bind = first_or_last,
       .may_ignore_nulls = true},
      {.names = "collect_list array_agg collect_set", .signature = "any", .bind = collect},
      {.names = "string_agg listagg", .signature = "text string?", .bind = join_strings, .shown_defaults = "NULL"},
      {.names = "median", .signature = "number", .bind = percentile},
      {.names = "percentile", .signature = "number double", .bind = percentile},
      {.names = "bool_and every", .signature = "boolean", .native = "bool_and", .bind = plain},
      {.names = "bool_or any some", .signature = "boolean", .native = "bool_or", .bind = plain},
      {.names = "stddev std stddev_samp", .signature = "double", .native = "stddev_samp", .bind = spread},
      {.names = "stddev_pop", .signature = "double", .native = "stddev_pop", .bind = spread},
      {.names = "variance var_samp", .signature = "double", .native = "var_samp", .bind = spread},
      {.names = "var_pop", .signature = "double", .native = "var_pop", .bind = spread},
  };
  for (Function& function : aggregates) function.role = Role::aggregate;
  aggregates.insert(
      aggregates.end(),
      {
          {.names = "row_number rank dense_rank percent_rank cume_dist", .bind = ranking, .role = Role::window},
          {.names = "ntile", .signature = "int", .bind = ranking, .role = Role::window},
          {.names = "lag lead",
           .signature = "any int? any?",
           .bind = neighbour,
           .role = Role::window,
           .may_ignore_nulls = true,
           .shown_defaults = "1,NULL"},
          {.names = "nth_value",
           .signature = "any int",
           .bind = neighbour,
           .role = Role::window,
           .may_ignore_nulls = true},
      });
  return aggregates;
}

}  // namespace rowcall::sql
