#include "api/column_types.h"

#include "base/text.h"

namespace rowcall::api {

Json column_json(const Column& column, std::size_t position) {
  static const TextMap other_names{
      {"TINYINT", "BYTE"}, {"SMALLINT", "SHORT"}, {"BIGINT", "LONG"}, {"VOID", "NULL"}, {"VARCHAR", "STRING"}};
  const std::size_t end = column.type.find_first_of("(< ");
  const std::string name = to_upper(column.type.substr(0, end));
  const auto other = other_names.find(name);
  Json json{{"name", column.name},
            {"position", position},
            {"type_text", column.type},
            {"type_name", other == other_names.end() ? name : other->second}};
  if (name == "DECIMAL") {
    json["type_precision"] = std::stoi(column.type.substr(end + 1));
    json["type_scale"] = std::stoi(column.type.substr(column.type.find(',') + 1));
  }
  return json;
}

}  // namespace rowcall::api
