// Between JSON and typed values.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "sql/functions/groups.h"
#include "sql/functions/records.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "sql/values/decimal.h"
#include "sql/values/variant.h"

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

TermPtr to_json(Call& call) {
  if (!call.type(0).is_nested() && !call.type(0).is(Kind::variant))
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "to_json needs a struct, an array, a map or a VARIANT.");
  const Kernel kernel = [](const Inputs& in) {
    return Value::of_text(write_json(to_node(in[0], in.types[0], Options(in[1])), Fractions::as_written));
  };
  return kernel_call(call.offset, Kind::string, kernel, {call[0], record_options(call, 1, "IGNORENULLFIELDS")});
}

// A value that does not fit spoils the array or map that it is in, and makes the nearest struct's field NULL.
class RecordReader {
 public:
  explicit RecordReader(const Options& options) : options_(options) {}

  bool has_gaps() const { return has_gaps_; }

  std::optional<Value> read(const JsonNode& node, const Type& type) {
    if (type.is(Kind::variant)) return parse_variant(write_json(node, Fractions::as_written));
    if (node.form == Form::null) return Value{};
    if (type.is(Kind::string))
      return Value::of_text(node.form == Form::string ? node.text : write_json(node, Fractions::as_doubles));
    if (!type.is_nested()) return node.form == Form::string ? from_string(node.text, type) : from_scalar(node, type);
    if (node.form != (type.is(Kind::array) ? Form::array : Form::object)) return std::nullopt;
    return type.is(Kind::structure) ? row(node, type) : collection(node, type);
  }

 private:
  Value row(const JsonNode& node, const Type& type) {
    Value result = Value::of_items(std::vector<Value>(type.fields().size()));
    for (const JsonNode& child : node.children) {
      const auto field = std::ranges::find(type.fields(), child.key, &Field::name);
      if (field == type.fields().end()) continue;
      auto value = read(child, field->type);
      has_gaps_ = has_gaps_ || !value;
      if (value) result.items[field - type.fields().begin()] = *std::move(value);
    }
    return result;
  }

  std::optional<Value> collection(const JsonNode& node, const Type& type) {
    std::vector<Value> items;
    for (const JsonNode& child : node.children) {
      auto item = read(child, type.fields().back().type);
      if (!item) return std::nullopt;
      items.push_back(type.is(Kind::map) ? Value::of_items({Value::of_text(child.key), *std::move(item)})
                                         : *std::move(item));
    }
    return type.is(Kind::map) ? make_map(std::move(items), Kind::string) : Value::of_items(std::move(items));
  }

  std::optional<Value> from_string(const std::string& text, const Type& type) const {
    if (type.is_datetime()) return options_.read_time(text, type);
    if (type.is(Kind::decimal)) return read_decimal(text, type);
    if (type.is(Kind::binary)) {
      auto bytes = from_base64(text);
      return bytes ? std::optional(Value::of_text(*std::move(bytes))) : std::nullopt;
    }
    constexpr std::array special{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
    const bool fits = type.is_interval() || (type.is_floating() && std::ranges::count(special, text) > 0);
    return fits ? try_cast_value(Value::of_text(text), Kind::string, type) : std::nullopt;
  }

  static std::optional<Value> from_scalar(const JsonNode& node, const Type& type) {
    const auto whole = parse_integer(node.text);
    if (whole && type.is(Kind::timestamp)) return try_cast_value(Value::of_integer(*whole), Kind::int64, type);
    // Spark's reader takes a byte to be signed or not, as suits the number.
    if (whole && type.is(Kind::int8) && *whole > 127 && *whole < 256) return Value::of_integer(*whole - 256);
    const bool fits =
        node.form == Form::number ? type.is_numeric() : node.form == Form::boolean && type.is(Kind::boolean);
    return fits ? try_cast_value(Value::of_text(node.text), Kind::string, type) : std::nullopt;
  }

  const Options& options_;
  bool has_gaps_ = false;
};

Value read_record(const Inputs& in) {
  if (trim(in[0].text).empty()) return {};
  const Options options(in[1]);
  auto root = read_json(in[0].text, Leniency::special_numbers);
  if (!root && breaks_inside_member(in[0].text))
    throw unsupported(0, "from_json of JSON that is broken inside a nested value", "Spark guesses where to read on.");
  if (!root || root->form == Form::null) return options.malformed({}, in.result, in[0]);
  if (in.result.is(Kind::array) && in.result.child(0).is(Kind::structure) && root->form == Form::object)
    root = JsonNode{.form = Form::array, .children = {*root}};
  if (in.result.is(Kind::structure)) {
    std::erase_if(root->children,
                  [&](const JsonNode& child) { return options.holds_malformed_text({child.key, Kind::string}); });
  }
  RecordReader reader(options);
  auto value = reader.read(*root, in.result);
  return value && !reader.has_gaps() ? *std::move(value) : options.malformed(value.value_or(Value{}), in.result, in[0]);
}

bool has_only_text_keys(const Type& type) {
  return (!type.is(Kind::map) || type.child(0).is(Kind::string)) &&
         std::ranges::all_of(type.fields(), has_only_text_keys, &Field::type);
}

TermPtr from_json(Call& call) {
  const Type type = parse_schema(call.constant(1).text, call.offset);
  if (type.is(Kind::variant)) throw unsupported(call.offset, "from_json to a VARIANT", "Use try_parse_json.");
  if (!type.is_nested())
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "from_json gives a struct, an array or a map.");
  if (!has_only_text_keys(type))
    throw type_mismatch(call.offset, "INVALID_JSON_MAP_KEY_TYPE", "The keys of a map from JSON are strings.");
  return kernel_call(call.offset, type, read_record,
                     {call[0], record_options(call, 2, "MODE COLUMNNAMEOFCORRUPTRECORD")});
}

}  // namespace

Functions json_functions() {
  return {
      {.names = "from_json", .signature = "=string =string any?", .bind = from_json},
      {.names = "to_json", .signature = "any any?", .bind = to_json},
  };
}

}  // namespace rowcall::sql
