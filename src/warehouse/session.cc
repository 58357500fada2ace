#include "warehouse/session.h"

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::warehouse {

std::optional<Table> Remarks::counts_table() const {
  if (counts.empty()) return std::nullopt;
  Table table;
  std::vector<std::string> members;
  for (const auto& [name, count] : counts) {
    table.columns.push_back({name, "BIGINT"});
    members.push_back(json_quote(name) + ":" + std::to_string(count));
  }
  table.rows.push_back("{" + join(members, ",") + "}");
  return table;
}

void Session::register_rows(const std::string&, const std::vector<Column>&, const std::vector<ArrowBatch>&) {
  throw Error("UNSUPPORTED_FEATURE", "This warehouse cannot take the rows of createDataFrame.");
}

void Session::register_function(const UserFunction&) {
  throw Error("UNSUPPORTED_FEATURE", "This warehouse cannot call a Python UDF.");
}

}  // namespace rowcall::warehouse
