// The spans of time that `window` puts a row in.
#include <fmt/format.h>

#include "sql/functions/generators.h"
#include "sql/functions/groups.h"
#include "sql/functions/times.h"
#include "sql/values/interval.h"

namespace rowcall::sql {
namespace {

constexpr std::int64_t windows_of_a_row_limit = 100'000;

std::int64_t micros_in(const Call& call, std::size_t index) {
  const Value& given = call.constant(index);
  if (call.type(index).is(Kind::day_time) && !given.is_null) return given.int64();
  const auto counted = parse_counted_units(given.text);
  if (counted && counted->type.is(Kind::day_time)) return counted->value.int64();
  throw Fault(call.offset, "CANNOT_PARSE_INTERVAL",
              fmt::format("Argument {} of window must be a time such as '10 minutes', in weeks or less.", index + 1));
}

// Takes the time, the length, the slide and the start.
Value windows(const Inputs& in) {
  const Int128 past_start = ((in[0].integer - in[3].integer) % in[2].integer + in[2].integer) % in[2].integer;
  Value spans = Value::of_items({});
  for (Int128 start = in[0].integer - past_start; start + in[1].integer > in[0].integer; start -= in[2].integer)
    spans.items.push_back(Value::of_items({checked_time(start), checked_time(start + in[1].integer)}));
  return spans;
}

BoundPtr bind_windows(Call& call) {
  const std::int64_t length = micros_in(call, 1);
  const std::int64_t slide = call.size() > 2 ? micros_in(call, 2) : length;
  const std::int64_t start = call.size() > 3 ? micros_in(call, 3) : 0;
  if (slide <= 0 || slide > length || start >= slide || start <= -slide) {
    throw type_mismatch(call.offset, length > 0 && slide > 0 ? "PARAMETER_CONSTRAINT_VIOLATION" : "VALUE_OUT_OF_RANGE",
                        "The slide of a window must be positive, at most its length, and more than its start.");
  }
  if (length / slide > windows_of_a_row_limit)
    throw Fault(call.offset, "LIMIT_EXCEEDED", fmt::format("A row can be in {} windows.", windows_of_a_row_limit));
  BoundList operands{call[0]};
  for (const std::int64_t micros : {length, slide, start})
    operands.push_back(literal(Kind::int64, Value::of_integer(micros)));
  const Type span = Type::nested(Kind::structure, {{"start", call.type(0)}, {"end", call.type(0)}});
  return generator(kernel_call(call.offset, Type::array(span), windows, operands), {{"window", span}}, call.offset);
}

}  // namespace

Functions time_window_functions() { return {{"window", "moment any any? any?", bind_windows}}; }

}  // namespace rowcall::sql
