// Between JSON and typed values.
#include <algorithm>
#include <cmath>

#include "base/secrecy.h"
#include "sql/functions/groups.h"
#include "sql/functions/records.h"
#include "sql/syntax/parse.h"
#include "sql/values/decimal.h"
#include "sql/values/json_records.h"

namespace rowcall::sql {
namespace {

using Form = JsonNode::Form;

JsonNode to_node(const Value& value, const Type& type, const Options& options) {
  if (value.is_null) return {Form::null, "null"};
  if (type.is(Kind::binary)) return {Form::string, to_base64(value.text)};
  if (type.is(Kind::decimal)) return {Form::number, java_decimal_text(value.integer, type.scale())};
  if (type.is_datetime()) return {Form::string, options.write_time(value, type)};
  if (!type.is_nested()) {
    const bool is_quoted = (type.kind() >= Kind::string && !type.is(Kind::variant)) || !std::isfinite(value.real);
    return {is_quoted ? Form::string : Form::number, to_text(value, type)};
  }
  JsonNode node{type.is(Kind::array) ? Form::array : Form::object};
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const Value& item = value.items[i];
    if (type.is(Kind::array)) {
      node.children.push_back(to_node(item, type.child(0), options));
    } else if (type.is(Kind::map)) {
      if (type.child(0).kind() > Kind::string)
        throw unsupported(0, "to_json of a map with keys of type " + to_string(type.child(0)));
      node.children.emplace_back(to_node(item.items[1], type.child(1), options)).key =
          to_text(item.items[0], type.child(0));
    } else if (!item.is_null || !options.flag("ignorenullfields", true)) {
      node.children.emplace_back(to_node(item, type.child(i), options)).key = type.fields()[i].name;
    }
  }
  return node;
}

BoundPtr to_json(Call& call) {
  if (!call.type(0).is_nested() && !call.type(0).is(Kind::variant))
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "to_json needs a struct, an array, a map or a VARIANT.");
  const Kernel kernel = [](const Inputs& in) {
    return Value::of_text(write_json(to_node(in[0], in.types[0], Options(in[1])), Fractions::as_written));
  };
  return kernel_call(call.offset, Kind::string, kernel, {call[0], record_options(call, 1, "IGNORENULLFIELDS")});
}

Value read_record(const Inputs& in) {
  const Options options(in[1]);
  JsonRecords read = read_json_records(in[0].text, options.without_malformed_text(in.result), {options.times});
  if (read.values.empty()) return {};
  return options.record(std::move(read.values[0]), read.is_broken || !read.misfit.empty(), in.result, in[0]);
}

bool has_only_text_keys(const Type& type) {
  return (!type.is(Kind::map) || type.child(0).is(Kind::string)) &&
         std::ranges::all_of(type.fields(), has_only_text_keys, &Field::type);
}

BoundPtr from_json(Call& call) {
  const Type type = parse_schema(call.constant(1).text, call.offset);
  if (type.is(Kind::variant)) throw unsupported(call.offset, "from_json to a VARIANT", "Use try_parse_json.");
  if (!type.is_nested())
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "from_json gives a struct, an array or a map.");
  if (!has_only_text_keys(type))
    throw type_mismatch(call.offset, "INVALID_JSON_MAP_KEY_TYPE", "The keys of a map from JSON are strings.");
  const BoundPtr options = record_options(call, 2, "MODE COLUMNNAMEOFCORRUPTRECORD");
  Options(options->value()).without_malformed_text(type);  // It checks that field's type.
  return kernel_call(call.offset, type, read_record, {call[0], options});
}

}  // namespace

Functions json_functions() {
  return {
      {"from_json", "=string =string any?", from_json},
      {"to_json", "any any?", to_json},
  };
}

}  // namespace rowcall::sql
