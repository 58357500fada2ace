// python/functions.py is the other end. A value that is not nested travels as text.
#include "warehouse/python_functions.h"

#include <fmt/format.h>

#include "base/child_program.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "sql/values/cast.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;

Json type_json(const Type& type) {
  Json parts = Json::array();
  for (const sql::Field& field : type.fields()) parts.push_back(Json::array({field.name, type_json(field.type)}));
  const std::string name = to_compact_string(type);
  return Json::array({name.substr(0, name.find_first_of("(< ")), std::move(parts)});
}

// A map's entries are structs.
Type part_type(const Type& type, std::size_t index) {
  return type.is(Kind::structure) ? type.child(index) : item_type(type);
}

Json encode(const Value& value, const Type& type) {
  if (value.is_null) return nullptr;
  if (type.is(Kind::binary)) return sql::to_hex(value.text);
  if (type.is_datetime() || type.is_interval()) return std::to_string(value.int64());
  if (type.is_floating()) return to_text(value, Kind::float64);
  if (!type.is_nested()) return to_text(value, type);
  Json items = Json::array();
  for (const Value& item : value.items) items.push_back(encode(item, part_type(type, items.size())));
  return items;
}

Value decode(const Json& json, const Type& type) {
  if (json.is_null()) return {};
  if (type.is(Kind::binary)) return Value::of_text(sql::from_hex(json.get<std::string>()));
  if (type.is_datetime() || type.is_interval()) return cast_value(Value::of_text(json), Kind::string, Kind::int64);
  if (!type.is_nested()) return cast_value(Value::of_text(json), Kind::string, type);
  std::vector<Value> items;
  for (const Json& item : json) items.push_back(decode(item, part_type(type, items.size())));
  return type.is(Kind::map) ? make_map(std::move(items), type.child(0)) : Value::of_items(std::move(items));
}

class Interpreter {
 public:
  Interpreter(const sql::Object& routine, std::vector<std::string> command, std::stop_token stop)
      : command_(std::move(command)),
        name_(join(public_path(routine), ".")),
        body_(routine.view.text),
        parameters_(Type::nested(Kind::structure, fields_of(routine.parameters))),
        returns_(routine.returns),
        stop_(std::move(stop)) {}

  std::vector<Value> compute(const std::vector<Value>& calls) {
    const std::scoped_lock lock(mutex_);
    if (!program_) {
      program_.emplace(command_, std::vector<std::string>{"TZ=UTC", "LC_ALL=C.UTF-8"}, stop_);
      exchange(
          {{"name", name_}, {"body", body_}, {"parameters", type_json(parameters_)}, {"returns", type_json(returns_)}});
    }
    Json request = Json::array();
    for (const Value& call : calls)
      request.push_back(parameters_.fields().empty() ? Json::array() : encode(call, parameters_));
    return sql::mapped(exchange(request), [&](const Json& result) { return decode(result, returns_); });
  }

 private:
  Json exchange(const Json& request) {
    send_frame(program_->socket(), to_text(request));
    const std::optional<std::string> frame = receive_frame(program_->socket());
    if (stop_.stop_requested()) throw canceled();
    Json reply = frame ? parse_json(*frame) : Json("its Python ended without a word");
    if (!reply.is_string()) return reply;
    program_.reset();
    throw Error("UDF_USER_CODE_ERROR.GENERIC",
                fmt::format("The function `{}` failed: {}", name_, reply.get<std::string>()));
  }

  const std::vector<std::string> command_;
  const std::string name_, body_;
  const Type parameters_, returns_;
  const std::stop_token stop_;
  std::mutex mutex_;
  std::optional<ChildProgram> program_;
};

}  // namespace

sql::ObjectPtr python_function(Registry& registry, const sql::Object& routine, const std::optional<Sandbox>& sandbox,
                               const std::stop_token& stop) {
  if (sandbox) check_can_confine();
  std::vector<std::string> command = sandbox ? sandbox->command() : std::vector<std::string>();
  command.insert(command.end(), {own_python(), "-IB", installed("python") / "functions.py"});
  return registry.add_function(
      {routine.path.back(), routine.path.back(), to_string(routine.returns)},
      std::bind_front(&Interpreter::compute, std::make_shared<Interpreter>(routine, std::move(command), stop)));
}

}  // namespace rowcall::warehouse
