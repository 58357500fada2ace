#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/registry.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "sql/values/date_pattern.h"
#include "sql/values/json_document.h"

namespace rowcall::sql {
namespace {

using Form = JsonNode::Form;

const JsonNode* element(const JsonNode& node, std::int64_t index) {
  return node.form == Form::array && index >= 0 && index < std::ssize(node.children) ? &node.children[index] : nullptr;
}

template <typename Matches>
const JsonNode* member(const JsonNode& node, Matches matches) {
  const auto found = std::ranges::find_if(node.children, matches);
  return node.form == Form::object && found != node.children.end() ? &*found : nullptr;
}

Value as_string(const JsonNode& node, Fractions fractions) {
  return Value::of_text(node.form == Form::string ? node.text : write_json(node, fractions));
}

// Takes one step of a path such as $.a[0]['b'] off its front. Null if the step leads nowhere or is malformed.
const JsonNode* follow(const JsonNode& node, std::string_view& path) {
  if (path.starts_with("[*]") || path.starts_with(".*") || path.starts_with("['*']"))
    throw unsupported(0, "* in a JSON path");
  const bool is_dotted = path.starts_with('.');
  const bool is_quoted = path.starts_with("['");
  const std::size_t start = is_quoted ? 2 : 1;
  const std::size_t end =
      is_dotted ? std::min(path.find_first_of(".[", 1), path.size()) : path.find(is_quoted ? "']" : "]", start);
  if (end == std::string_view::npos || end == start || (!is_dotted && !path.starts_with('['))) return nullptr;
  std::string_view step = path.substr(start, end - start);
  path.remove_prefix(end + (is_dotted ? 0 : start));
  if (!is_dotted && !is_quoted) return element(node, parse_integer(step).value_or(-1));
  step.remove_prefix(std::min(step.find_first_not_of(' '), step.size()));
  return member(node, [&](const JsonNode& child) { return child.key == step && child.form != Form::null; });
}

Value get_json_object(const Inputs& in) {
  std::string_view path = in[1].text;
  const auto root = read_json(in[0].text);
  if (!root || !path.starts_with('$')) return {};
  path.remove_prefix(1);
  const JsonNode* node = &*root;
  while (node != nullptr && !path.empty()) node = follow(*node, path);
  return node == nullptr ? Value{} : as_string(*node, Fractions::as_doubles);
}

// Databricks' `document:a.b[0]`. The parser describes the steps.
Value colon_path(const Inputs& in) {
  const auto root = read_json(in[0].text);
  const JsonNode* node = root ? &*root : nullptr;
  for (std::size_t i = 1; node != nullptr && i < in.size(); ++i) {
    const std::string& step = in[i].text;
    if (!in.types[i].is(Kind::string)) {
      node = element(*node, in[i].int64());
      continue;
    }
    const auto matches = [&](const JsonNode& child) {
      return step[0] == '.' ? equals_ignoring_case(child.key, step.substr(1)) : child.key == step.substr(1);
    };
    if (std::ranges::count_if(node->children, matches) > 1) {
      throw Error("AMBIGUOUS_REFERENCE_TO_FIELDS", fmt::format("The JSON has several fields named {}.", step.substr(1)),
                  {}, "A name in brackets, as in ['Name'], matches only its own case.");
    }
    node = member(*node, matches);
  }
  return node == nullptr || node->form == Form::null ? Value{} : as_string(*node, Fractions::as_written);
}

JsonNode to_node(const Value& value, const Type& type) {
  if (value.is_null) return {Form::null, "null"};
  if (type.is(Kind::binary)) {
    std::string quoted;
    append_json(quoted, value, type);
    return *read_json(quoted);
  }
  if (type.is(Kind::timestamp) || type.is(Kind::timestamp_ntz)) {
    return {Form::string,
            format_timestamp(value.int64(), "yyyy-MM-dd'T'HH:mm:ss.SSS") + (type.is(Kind::timestamp) ? "Z" : "")};
  }
  if (!type.is_nested()) {
    const bool is_quoted = type.is(Kind::string) || type.is(Kind::date) || !std::isfinite(value.real);
    return {is_quoted ? Form::string : Form::number, to_text(value, type)};
  }
  JsonNode node{type.is(Kind::array) ? Form::array : Form::object};
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const Value& item = value.items[i];
    if (type.is(Kind::array)) {
      node.children.push_back(to_node(item, type.child(0)));
    } else if (type.is(Kind::map)) {
      if (type.child(0).kind() > Kind::string)
        throw unsupported(0, "to_json of a map with keys of type " + to_string(type.child(0)));
      node.children.emplace_back(to_node(item.items[1], type.child(1))).key = to_text(item.items[0], type.child(0));
    } else if (!item.is_null) {
      node.children.emplace_back(to_node(item, type.child(i))).key = type.fields()[i].name;
    }
  }
  return node;
}

TermPtr to_json(Call& call) {
  if (call.size() > 1) throw unsupported(call.offset, "to_json with options");
  if (!call.type(0).is_nested())
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "to_json needs a struct, an array or a map.");
  return call.run(Kind::string, [](const Inputs& in) {
    return Value::of_text(write_json(to_node(in[0], in.types[0]), Fractions::as_written));
  });
}

// Spark has intricate rules for a value that does not fit its type, which are refused rather than guessed.
Value from_node(const JsonNode& node, const Type& type) {
  if (node.form == Form::null) return {};
  if (type.is(Kind::string)) return as_string(node, Fractions::as_doubles);
  if (node.form == Form::object && type.is(Kind::structure)) {
    Value row = Value::of_items(std::vector<Value>(type.fields().size()));
    for (const JsonNode& child : node.children) {
      const auto field = std::ranges::find(type.fields(), child.key, &Field::name);
      if (field != type.fields().end()) row.items[field - type.fields().begin()] = from_node(child, field->type);
    }
    return row;
  }
  if ((node.form == Form::array && type.is(Kind::array)) || (node.form == Form::object && type.is(Kind::map))) {
    std::vector<Value> items;
    for (const JsonNode& child : node.children) {
      Value item = from_node(child, type.fields().back().type);
      items.push_back(type.is(Kind::map) ? Value::of_items({Value::of_text(child.key), std::move(item)})
                                         : std::move(item));
    }
    return type.is(Kind::map) ? make_map(std::move(items), Kind::string) : Value::of_items(std::move(items));
  }
  const bool is_iso_date =
      node.form == Form::string && node.text.size() >= 10 && node.text[4] == '-' && node.text[7] == '-';
  const bool fits = type.is_datetime() ? is_iso_date && !type.is(Kind::timestamp_ntz)
                                       : (type.is_numeric() && node.form == Form::number) ||
                                             (type.is(Kind::boolean) && node.form == Form::boolean);
  if (auto value = fits ? try_cast_value(Value::of_text(node.text), Kind::string, type) : std::nullopt)
    return *std::move(value);
  throw unsupported(0, fmt::format("reading {} as {} in from_json",
                                   first_characters(write_json(node, Fractions::as_written), 50), to_string(type)));
}

bool has_only_text_keys(const Type& type) {
  return (!type.is(Kind::map) || type.child(0).is(Kind::string)) &&
         std::ranges::all_of(type.fields(), has_only_text_keys, &Field::type);
}

TermPtr from_json(Call& call) {
  if (call.size() > 2) throw unsupported(call.offset, "from_json with options");
  const Type type = parse_schema(call.constant(1).text, call.offset);
  if (!type.is_nested())
    throw type_mismatch(call.offset, "INVALID_JSON_SCHEMA", "from_json gives a struct, an array or a map.");
  if (!has_only_text_keys(type))
    throw type_mismatch(call.offset, "INVALID_JSON_MAP_KEY_TYPE", "The keys of a map from JSON are strings.");
  return kernel_call(
      call.offset, type,
      [](const Inputs& in) {
        if (trim(in[0].text).empty()) return Value{};
        if (const auto root = read_json(in[0].text); root && root->form != Form::null)
          return from_node(*root, in.result);
        if (trim(in[0].text).find_first_of("[{") == 0)
          throw unsupported(0, "from_json of JSON that is broken part of the way through");
        return in.result.is(Kind::structure) ? Value::of_items(std::vector<Value>(in.result.fields().size())) : Value{};
      },
      {call[0]});
}

Value object_keys(const Inputs& in) {
  const auto root = read_json(in[0].text);
  if (!root || root->form != Form::object) return {};
  Value keys = Value::of_items({});
  for (const JsonNode& child : root->children) keys.items.push_back(Value::of_text(child.key));
  return keys;
}

Value array_length(const Inputs& in) {
  const auto root = read_json(in[0].text);
  return root && root->form == Form::array ? Value::of_integer(root->children.size()) : Value{};
}

}  // namespace

Functions json_functions() {
  return {
      {"get_json_object", "=string =string -> string", get_json_object},
      {.names = "#json_path",
       .signature = "any any*",
       .bind =
           [](Call& call) {
             if (!call.type(0).is(Kind::string)) throw call.wrong_type(0, "a STRING that holds JSON");
             return call.run(Kind::string, colon_path);
           }},
      {.names = "from_json", .signature = "=string =string any?", .bind = from_json},
      {.names = "to_json", .signature = "any any?", .bind = to_json},
      {"json_object_keys", "=string -> array<string>", object_keys},
      {"json_array_length", "=string -> int", array_length},
  };
}

}  // namespace rowcall::sql
