#include "api/thrift/parameters.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/exchange.h"
#include "sql/lexer.h"
#include "sql/markers.h"

namespace rowcall::api {
namespace {

using Item = hive::TSparkParameterValueArg;

Item item_of(const hive::TSparkParameter& parameter) {
  Item item;
  item.type = parameter.type;
  item.arguments = parameter.arguments;
  const hive::TSparkParameterValue& value = parameter.value;
  if (value.__isset.stringValue) item.__set_value(value.stringValue);
  if (value.__isset.doubleValue) item.__set_value(fmt::to_string(value.doubleValue));
  if (value.__isset.booleanValue) item.__set_value(fmt::to_string(value.booleanValue));
  item.__isset.value = value.__isset.stringValue || value.__isset.doubleValue || value.__isset.booleanValue;
  return item;
}

bool is_collection(const Item& item) { return item.type == "ARRAY" || item.type == "MAP"; }

warehouse::Argument argument_of(const Item& item) {
  // Python's connector sends the text None with a VOID in an array.
  if (!item.__isset.value || item.type == "VOID") return {std::nullopt, item.type.empty() ? "VOID" : item.type};
  return {item.value, item.type.empty() ? "STRING" : item.type};
}

// Gives the text for the item. `name` is empty for one that goes by position.
std::string bind_item(const Item& item, const std::string& name, warehouse::Script& script) {
  if (!is_collection(item)) {
    (name.empty() ? script.positional.emplace_back() : script.named[name]) = argument_of(item);
    return name.empty() ? "?" : ":" + sql::backquote_if_needed(name);
  }
  std::vector<std::string> markers;
  markers.reserve(item.arguments.size());
  for (const Item& part : item.arguments)
    markers.push_back(bind_item(part, name.empty() ? "" : fmt::format("{}[{}]", name, markers.size()), script));
  return fmt::format(" {}({})", to_lower(item.type), join(markers, ", "));
}

}  // namespace

warehouse::Script script_of(const hive::TExecuteStatementReq& request) {
  std::vector<hive::TSparkParameter> parameters = request.parameters;
  std::ranges::stable_sort(parameters, {}, &hive::TSparkParameter::ordinal);
  warehouse::Script script{request.statement};
  std::vector<std::string> positional;
  TextMap named;
  bool has_collection = false;
  for (const hive::TSparkParameter& parameter : parameters) {
    const Item item = item_of(parameter);
    has_collection = has_collection || is_collection(item);
    std::string text = bind_item(item, parameter.name, script);
    if (parameter.name.empty()) {
      positional.push_back(std::move(text));
    } else if (!named.emplace(parameter.name, std::move(text)).second) {
      throw invalid(fmt::format("the parameter '{}' is given twice", parameter.name));
    }
  }
  if (!has_collection) return script;
  const std::vector<std::string> parts = sql::split_at_markers(request.statement);
  script.text = parts[0];
  for (std::size_t at = 1, position = 0; at < parts.size(); at += 2) {
    const std::string& name = parts[at];
    if (name == "?") {
      script.text += position < positional.size() ? positional[position++] : "?";
    } else {
      script.text += named.contains(name) ? named.at(name) : ":" + sql::backquote_if_needed(name);
    }
    script.text += parts[at + 1];
  }
  return script;
}

}  // namespace rowcall::api
