// The types that JSON and variants seem to have.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/aggregation.h"
#include "sql/functions/groups.h"
#include "sql/lexer.h"
#include "sql/mapped.h"
#include "sql/values/variant.h"

namespace rowcall::sql {
namespace {

using Form = JsonNode::Form;

// `mixed` is the type of values that have no other in common: STRING for JSON, VARIANT for variants.
Type merged(const Type& left, const Type& right, Kind mixed) {
  if (left.is(Kind::array) && right.is(Kind::array)) return Type::array(merged(left.child(0), right.child(0), mixed));
  if (left.is(Kind::structure) && right.is(Kind::structure)) {
    std::map<std::string, Type> by_name;
    for (const Type* side : {&left, &right}) {
      for (const Field& field : side->fields()) by_name[field.name] = merged(by_name[field.name], field.type, mixed);
    }
    return Type::nested(Kind::structure,
                        mapped(by_name, [](const auto& each) { return Field{each.first, each.second}; }));
  }
  const Type common = common_type(left, right, Strings::keep).value_or(mixed);
  return common.is(Kind::decimal) && common.scale() < std::max(left.scale(), right.scale()) ? Kind::float64 : common;
}

Type inferred(const JsonNode& node, Kind mixed) {
  if (node.form == Form::number) {
    const bool is_real = mixed == Kind::string && node.text.find_first_not_of("-0123456789") != std::string::npos;
    return is_real ? Kind::float64 : number_type(node.text);
  }
  if (node.form == Form::array) {
    Type element;
    for (const JsonNode& child : node.children) element = merged(element, inferred(child, mixed), mixed);
    return Type::array(element);
  }
  if (node.form != Form::object)
    return node.form == Form::null ? Kind::null : node.form == Form::boolean ? Kind::boolean : Kind::string;
  auto fields = mapped(node.children, [&](const JsonNode& child) { return Field{child.key, inferred(child, mixed)}; });
  std::ranges::stable_sort(fields, {}, &Field::name);
  return Type::nested(Kind::structure, std::move(fields));
}

// What was only ever null is a STRING, and objects with no fields are left out.
std::optional<Type> settled(const Type& type) {
  if (!type.is_nested()) return type.is(Kind::null) ? Kind::string : type;
  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    if (const auto kept = settled(field.type)) fields.push_back({field.name, *kept});
  }
  return fields.empty() ? std::nullopt : std::optional(Type::nested(type.kind(), std::move(fields)));
}

Value schema_of_json(const Inputs& in) {
  const auto root = read_json(in[0].text, Leniency::special_numbers);
  if (!root)
    throw Error("MALFORMED_RECORD_IN_PARSING", fmt::format("The text {} is not JSON.", to_sql(in[0], Kind::string)));
  const Type type = inferred(*root, Kind::string);
  const auto kept = settled(type);
  return Value::of_text(kept ? to_string(*kept) : type.is(Kind::array) ? "ARRAY<STRUCT<>>" : "STRUCT<>");
}

BoundPtr bind_schema_of_json(Call& call) {
  if (call.size() > 1) throw unsupported(call.offset, "schema_of_json with options");
  if (!call[0]->is_literal() || call[0]->is_null())
    throw type_mismatch(call.offset, "NON_FOLDABLE_INPUT", "schema_of_json needs a constant that is not NULL.");
  return call.run(Kind::string, schema_of_json);
}

std::string variant_type_text(const Type& type) {
  if (!type.is_nested()) return to_string(type);
  if (type.is(Kind::array)) return "ARRAY<" + variant_type_text(type.child(0)) + ">";
  std::vector<std::string> fields;
  for (const Field& field : type.fields())
    fields.push_back(backquote_if_needed(field.name) + ": " + variant_type_text(field.type));
  return "OBJECT<" + join(fields, ", ") + ">";
}

Value schema_of_variants(std::span<const Value> variants) {
  Type type;
  for (const Value& variant : variants)
    type = merged(type, inferred(variant_node(variant), Kind::variant), Kind::variant);
  return Value::of_text(variant_type_text(type));
}

BoundPtr schema_of_group(Call& call) {
  return over_all_values(call, Kind::string, [](const Inputs& in) { return schema_of_variants(in[0].items); }, call[0]);
}

}  // namespace

Functions schema_functions() {
  return {
      {"schema_of_json", "=string any?", bind_schema_of_json},
      {"schema_of_variant", "variant -> string", [](const Inputs& in) { return schema_of_variants(in.values); }},
      {"schema_of_variant_agg", "variant", schema_of_group, {.role = Role::aggregate}},
  };
}

}  // namespace rowcall::sql
