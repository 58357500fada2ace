// Arrays, maps and structs.
#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/functions/registry.h"
#include "sql/values/cast.h"

namespace rowcall::sql {
namespace {

struct Less {
  bool operator()(const Value& left, const Value& right) const { return compare(left, right) < 0; }
};
using ValueSet = std::set<Value, Less>;

auto equal_to(const Value& wanted) {
  return [&wanted](const Value& each) { return compare(each, wanted) == 0; };
}

Value gather(const Inputs& in) { return Value::of_items({in.values.begin(), in.values.end()}); }

TermPtr structure(Call& call) {
  if (call.size() == 0) throw unsupported(call.offset, "a struct with no fields");
  std::vector<Field> fields;
  for (std::size_t i = 0; i < call.size(); ++i) {
    const bool has_label = i < call.labels.size() && !call.labels[i].empty();
    fields.push_back({has_label ? call.labels[i] : fmt::format("col{}", i + 1), call.type(i)});
  }
  return call.run(Type::nested(Kind::structure, std::move(fields)), gather, Nulls::seen);
}

// Moves the second of each pair to the result, and leaves the first.
Terms take_values(Call& call) {
  if (call.size() % 2 != 0) {
    throw Fault(call.offset, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                fmt::format("The arguments of {} come in pairs.", call.name));
  }
  Terms keys;
  Terms values;
  for (std::size_t i = 0; i < call.size(); ++i) (i % 2 == 0 ? keys : values).push_back(call[i]);
  call.arguments = std::move(keys);
  return values;
}

TermPtr named_structure(Call& call) {
  Terms values = take_values(call);
  call.labels.clear();
  for (const TermPtr& name : call.arguments) {
    if (!name->type.is(Kind::string) || name->value.text.empty()) {
      throw type_mismatch(call.offset, "CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                          "The name of a field must be a constant string.");
    }
    call.labels.push_back(name->value.text);
  }
  call.arguments = std::move(values);
  return structure(call);
}

Value zip_map(std::span<const Value> keys, std::span<const Value> values, const Type& type) {
  if (keys.size() != values.size()) throw Error("MAP_KEY_VALUE_DIFF_SIZES", "A map needs as many values as keys.");
  std::vector<Value> entries;
  entries.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) entries.push_back(Value::of_items({keys[i], values[i]}));
  return make_map(std::move(entries), type.child(0));
}

Type map_type(const Call& call, const Type& key, const Type& value) {
  if (key.contains(Kind::map))
    throw type_mismatch(call.offset, "INVALID_MAP_KEY_TYPE", "A map's key cannot hold a map.");
  return Type::map(key, value);
}

TermPtr map(Call& call) {
  Terms values = take_values(call);
  const Type type = map_type(call, unify(call.arguments, call.offset, "map"), unify(values, call.offset, "map"));
  call.arguments.insert(call.arguments.end(), values.begin(), values.end());
  return call.run(
      type,
      [](const Inputs& in) {
        return zip_map(in.values.first(in.size() / 2), in.values.last(in.size() / 2), in.result);
      },
      Nulls::seen);
}

Value map_value(const Inputs& in) {
  const auto found =
      std::ranges::find_if(in[0].items, [&](const Value& entry) { return compare(entry.items[0], in[1]) == 0; });
  return found == in[0].items.end() ? Value{} : found->items[1];
}

template <std::size_t Side>
TermPtr map_side(Call& call) {
  return call.run(Type::array(call.type(0).child(Side)), [](const Inputs& in) {
    Value result = Value::of_items({});
    for (const Value& entry : in[0].items) result.items.push_back(entry.items[Side]);
    return result;
  });
}

template <bool FromOne, bool Tries>
Value array_element(const Inputs& in) {
  const std::int64_t size = std::ssize(in[0].items);
  const std::int64_t given = in[1].int64();
  if (FromOne && given == 0)
    throw Error("INVALID_INDEX_OF_ZERO", "Elements are counted from 1, or from -1 at the end.");
  const std::int64_t index = !FromOne ? given : given > 0 ? given - 1 : size + given;
  if (index >= 0 && index < size) return in[0].items[index];
  if (Tries) return {};
  throw Error(FromOne ? "INVALID_ARRAY_INDEX_IN_ELEMENT_AT" : "INVALID_ARRAY_INDEX",
              fmt::format("The index {} is outside an array of {}.", given, counted(size, "element")), {},
              FromOne ? "Use try_element_at to get NULL instead." : "Use get to get NULL instead.");
}

TermPtr field_at(const Call& call, const TermPtr& value, const Type& fields) {
  std::optional<std::size_t> index;
  const std::string& name = call.constant(1).text;
  for (std::size_t i = 0; i < fields.fields().size(); ++i) {
    if (!equals_ignoring_case(fields.fields()[i].name, name)) continue;
    if (index)
      throw Fault(call.offset, "AMBIGUOUS_REFERENCE_TO_FIELDS",
                  fmt::format("The struct has two fields named {}.", name));
    index = i;
  }
  if (!index)
    throw Fault(call.offset, "FIELD_NOT_FOUND", fmt::format("There is no field `{}` in {}.", name, to_string(fields)));
  const Type& type = fields.child(*index);
  const TermPtr position = int_literal(static_cast<std::int64_t>(*index));
  if (value->type.is(Kind::array)) {
    return kernel_call(call.offset, Type::array(type),
                       [](const Inputs& in) {
                         Value result = in[0];
                         for (Value& item : result.items)
                           item = item.is_null ? Value{} : Value(item.items[in[1].int64()]);
                         return result;
                       },
                       {value, position});
  }
  if (value->is_literal())
    return literal(type, value->value.is_null ? Value{} : value->value.items[*index], call.offset);
  return native(call.offset, type, fmt::format("struct_extract(?, 'f{}')", *index), {value});
}

template <bool FromOne, bool Tries>
TermPtr element(Call& call) {
  const Type& whole = call.type(0);
  if (!whole.is(Kind::array) && !whole.is(Kind::map)) throw call.wrong_type(0, "ARRAY or MAP");
  const Type key = whole.is(Kind::map) ? whole.child(0) : Kind::int32;
  const bool narrows =
      call.type(1).is_numeric() && key.is_numeric() && !call.type(1).is_integral() && call.type(1) != key;
  if (narrows || !casts_implicitly(call.type(1), key)) throw call.wrong_type(1, to_string(key));
  call.arguments[1] = cast(call[1], key);
  return call.run(whole.fields().back().type, whole.is(Kind::map) ? map_value : array_element<FromOne, Tries>);
}

// a.b and a[b].
TermPtr subscript(Call& call) {
  const Type& whole = call.type(0);
  if (!whole.is_nested()) {
    throw Fault(call.offset, "INVALID_EXTRACT_BASE_FIELD_TYPE",
                fmt::format("A {} has no fields or elements.", to_string(whole)));
  }
  const Type& fields = whole.is(Kind::array) ? whole.child(0) : whole;
  if (fields.is(Kind::structure) && call.type(1).is(Kind::string)) return field_at(call, call[0], fields);
  if (whole.is(Kind::structure))
    throw Fault(call.offset, "INVALID_EXTRACT_FIELD_TYPE", "The name of a field must be a string.");
  return element<false, false>(call);
}

// Brings an array and a value to one element type, and runs the kernel.
TermPtr with_element(Call& call, const std::optional<Type>& result, Nulls nulls = Nulls::propagate) {
  const auto type = common_type(call.type(0).child(0), call.type(1), Strings::keep);
  if (!type || type->contains(Kind::map) || (call.type(1).is(Kind::null) && nulls == Nulls::propagate)) {
    throw type_mismatch(
        call.offset, type ? "NULL_TYPE" : "ARRAY_FUNCTION_DIFF_TYPES",
        fmt::format("{} does not work on {} and {}.", call.name, to_string(call.type(0)), to_string(call.type(1))));
  }
  call.arguments = {cast(call[0], Type::array(*type)), cast(call[1], *type)};
  return call.run(result.value_or(call.type(0)), call.function->kernel, nulls);
}

Value contains(const Inputs& in) {
  if (std::ranges::any_of(in[0].items, equal_to(in[1]))) return Value::of_boolean(true);
  return std::ranges::any_of(in[0].items, &Value::is_null) ? Value{} : Value::of_boolean(false);
}

Value position(const Inputs& in) {
  const auto found = std::ranges::find_if(in[0].items, equal_to(in[1]));
  return Value::of_integer(found == in[0].items.end() ? 0 : found - in[0].items.begin() + 1);
}

template <typename Drops>
Value without(Value array, Drops drops) {
  std::vector<Value> kept;
  for (Value& item : array.items) {
    if (!drops(item)) kept.push_back(std::move(item));
  }
  return Value::of_items(std::move(kept));
}

Value distinct(Value array, ValueSet seen = {}) {
  return without(std::move(array), [&](const Value& item) { return !seen.insert(item).second; });
}

Value array_union(const Inputs& in) {
  Value all = in[0];
  all.items.insert(all.items.end(), in[1].items.begin(), in[1].items.end());
  return distinct(std::move(all));
}

Value array_intersect(const Inputs& in) {
  ValueSet wanted(in[1].items.begin(), in[1].items.end());
  return without(in[0], [&](const Value& item) { return wanted.erase(item) == 0; });
}

// Runs the kernel on arrays whose elements have an order, and gives another such array.
TermPtr on_ordered(Call& call) {
  sort_key(call[0]);
  if (call.size() > 1 && call.type(1).is(Kind::boolean) && !call[1]->is_literal())
    throw call.wrong_type(1, "a constant");
  if (call.size() > 1 && call.type(1).is(Kind::array)) {
    if (!common_type(call.type(0), call.type(1), Strings::keep)) {
      throw type_mismatch(call.offset, "BINARY_ARRAY_DIFF_TYPES",
                          fmt::format("{} needs two arrays of one type.", call.name));
    }
    unify(call.arguments, call.offset, call.name);
  }
  return call.run(call.type(0), call.function->kernel);
}

Value sort_array(const Inputs& in) {
  Value sorted = in[0];
  std::ranges::stable_sort(sorted.items, Less{});
  if (in.size() > 1 && in[1].integer == 0) std::ranges::reverse(sorted.items);
  return sorted;
}

Value sort_nulls_last(const Inputs& in) {
  Value sorted = sort_array(in);
  std::ranges::rotate(sorted.items, std::ranges::find(sorted.items, false, &Value::is_null));
  return sorted;
}

TermPtr array_extreme(Call& call) {
  const TermPtr sorted = call.other("sort_array", {call.other("array_compact", call.arguments)});
  return call.other("try_element_at", {sorted, int_literal(call.name == "array_min" ? 1 : -1)});
}

Value slice(const Inputs& in) {
  const std::int64_t size = std::ssize(in[0].items);
  if (in[1].integer == 0)
    throw Error("INVALID_PARAMETER_VALUE.START", "Elements are counted from 1, or from -1 at the end.");
  if (in[2].integer < 0) throw Error("INVALID_PARAMETER_VALUE.LENGTH", "The length of a slice cannot be negative.");
  const std::int64_t start = in[1].integer > 0 ? in[1].int64() - 1 : size + in[1].int64();
  if (start < 0 || start >= size) return Value::of_items({});
  return Value::of_items({in[0].items.begin() + start, in[0].items.begin() + std::min(start + in[2].int64(), size)});
}

TermPtr flatten(Call& call) {
  if (!call.type(0).child(0).is(Kind::array)) throw call.wrong_type(0, "an array of arrays");
  return call.run(call.type(0).child(0), [](const Inputs& in) {
    Value all = Value::of_items({});
    for (const Value& part : in[0].items) {
      if (part.is_null) return Value{};
      all.items.insert(all.items.end(), part.items.begin(), part.items.end());
    }
    return all;
  });
}

TermPtr array_join(Call& call) {
  if (call.type(0).child(0).is_nested()) throw call.wrong_type(0, "ARRAY<STRING>");
  call.arguments[0] = cast(call[0], Type::array(Kind::string));
  return call.run(Kind::string, [](const Inputs& in) {
    std::vector<std::string> parts;
    for (const Value& item : in[0].items) {
      if (!item.is_null || in.size() > 2) parts.push_back((item.is_null ? in[2] : item).text);
    }
    check_made_size(parts.size() * in[1].text.size());
    return Value::of_text(join(parts, in[1].text));
  });
}

Value number_sequence(const Inputs& in) {
  const Int128 span = in[1].integer - in[0].integer;
  const Int128 step = in.size() > 2 ? in[2].integer : span < 0 ? -1 : 1;
  if (span != 0 && (step == 0 || (step > 0) != (span > 0))) {
    throw Error("ILLEGAL_SEQUENCE_BOUNDARIES", "The step of sequence does not lead from its start to its stop.");
  }
  const Int128 count = span == 0 ? 1 : span / step + 1;
  if (count > made_array_elements_limit) throw too_complex(0, "elements in a sequence", made_array_elements_limit);
  Value result = Value::of_items({});
  for (Int128 i = 0; i < count; ++i) result.items.push_back(Value::of_integer(in[0].integer + i * step));
  return result;
}

TermPtr sequence(Call& call) {
  if (call.type(0).is_datetime() && call.size() == 2) {
    const TermPtr step = call.other("if", {call.other("<=", call.arguments), int_literal(1), int_literal(-1)});
    return call.other("#date_sequence", {string_literal("DAY"), step, call[0], call[1]});
  }
  if (!call.type(0).is_integral()) {
    throw type_mismatch(call.offset, "SEQUENCE_WRONG_INPUT_TYPES",
                        "sequence needs whole numbers, dates or timestamps.");
  }
  return call.run(Type::array(call.type(0)), number_sequence);
}

TermPtr size(Call& call) {
  if (call.type(0).is(Kind::null)) return literal(Kind::int32, {});
  if (!call.type(0).is(Kind::array) && !call.type(0).is(Kind::map)) throw call.wrong_type(0, "ARRAY or MAP");
  return call.run(Kind::int32, [](const Inputs& in) { return Value::of_integer(in[0].items.size()); });
}

TermPtr explode(Call& call) {
  if (call.type(0).is(Kind::map)) throw unsupported(call.offset, call.name + " of a MAP", "Explode its map_keys.");
  if (!call.type(0).is(Kind::array)) throw call.wrong_type(0, "ARRAY");
  TermPtr array = call[0];
  if (call.name == "explode_outer") {
    array = kernel_call(
        call.offset, array->type,
        [](const Inputs& in) { return in[0].items.empty() ? Value::of_items(std::vector<Value>(1)) : in[0]; }, {array},
        Nulls::seen);
  }
  return finish(Sql("unnest(?)", {array}).draft(Term::Form::generator, array->type.child(0), call.offset));
}

}  // namespace

Functions collection_functions() {
  return {
      {.names = "array",
       .signature = "same*",
       .bind =
           [](Call& call) {
             return call.run(Type::array(call.size() > 0 ? call.type(0) : Type()), gather, Nulls::seen);
           }},
      {.names = "struct #row", .signature = "any*", .bind = structure},
      {.names = "named_struct", .signature = "any*", .bind = named_structure},
      {.names = "map", .signature = "any*", .bind = map},
      {.names = "map_from_arrays",
       .signature = "array array",
       .bind =
           [](Call& call) {
             return call.run(map_type(call, call.type(0).child(0), call.type(1).child(0)),
                             [](const Inputs& in) { return zip_map(in[0].items, in[1].items, in.result); });
           }},
      {.names = "map_keys", .signature = "map", .bind = map_side<0>},
      {.names = "map_values", .signature = "map", .bind = map_side<1>},
      {.names = "map_contains_key",
       .signature = "map any",
       .bind = [](Call& call) { return call.other("array_contains", {call.other("map_keys", {call[0]}), call[1]}); }},
      {.names = "#subscript", .signature = "any any", .bind = subscript},
      {.names = "element_at", .signature = "any any", .bind = element<true, false>},
      {.names = "try_element_at", .signature = "any any", .bind = element<true, true>},
      {.names = "get", .signature = "array int", .bind = element<false, true>},
      {.names = "size cardinality", .signature = "any", .bind = size},
      {.names = "array_size", .signature = "array", .bind = size},
      {.names = "array_contains",
       .signature = "array any",
       .kernel = contains,
       .bind = [](Call& call) { return with_element(call, Kind::boolean); }},
      {.names = "array_position",
       .signature = "array any",
       .kernel = position,
       .bind = [](Call& call) { return with_element(call, Kind::int64); }},
      {.names = "array_remove",
       .signature = "array any",
       .kernel = [](const Inputs& in) { return without(in[0], equal_to(in[1])); },
       .bind = [](Call& call) { return with_element(call, std::nullopt); }},
      {.names = "array_append",
       .signature = "array any",
       .kernel =
           [](const Inputs& in) {
             Value longer = in[0];
             if (!longer.is_null) longer.items.push_back(in[1]);
             return longer;
           },
       .bind = [](Call& call) { return with_element(call, std::nullopt, Nulls::seen); }},
      {"array_compact", "array -> first",
       [](const Inputs& in) { return without(in[0], std::mem_fn(&Value::is_null)); }},
      {.names = "array_distinct",
       .signature = "array",
       .kernel = [](const Inputs& in) { return distinct(in[0]); },
       .bind = on_ordered},
      {.names = "array_union", .signature = "array array", .kernel = array_union, .bind = on_ordered},
      {.names = "array_intersect", .signature = "array array", .kernel = array_intersect, .bind = on_ordered},
      {.names = "array_except",
       .signature = "array array",
       .kernel = [](const Inputs& in) { return distinct(in[0], {in[1].items.begin(), in[1].items.end()}); },
       .bind = on_ordered},
      {.names = "sort_array",
       .signature = "array boolean?",
       .kernel = sort_array,
       .bind = on_ordered,
       .shown_defaults = "true"},
      {.names = "array_sort", .signature = "array", .kernel = sort_nulls_last, .bind = on_ordered},
      {.names = "array_min array_max", .signature = "array", .bind = array_extreme},
      {"slice", "array int int -> first", slice},
      {.names = "flatten", .signature = "array", .bind = flatten},
      {.names = "array_join", .signature = "array =string =string?", .bind = array_join},
      {.names = "sequence", .signature = "same same same?", .bind = sequence},
      {.names = "explode explode_outer", .signature = "any", .bind = explode, .role = Role::generator},
  };
}

}  // namespace rowcall::sql
