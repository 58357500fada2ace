#include <fmt/format.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/spreadsheet.h"
#include "sql/quoting.h"
#include "sql/syntax/parse.h"

namespace rowcall::cli {
namespace {

sql::Path table_path(const std::string& name) {
  sql::Path path;
  try {
    path = sql::parse_name(to_lower(name), 0);
  } catch (const Error&) {
    path.clear();
  }
  if (path.empty() || path.size() > 3) {
    throw UsageError(
        "INVALID_USAGE", fmt::format("'{}' is not a table's name", printable(name)), {},
        "write catalog.schema.table, with backticks round a part that holds more than letters, digits and _");
  }
  const sql::Path schema = sql::SessionState().schema;
  path.insert(path.begin(), schema.begin(), schema.end() - (std::ssize(path) - 1));
  return path;
}

SheetLayout layout_of(const Options& options) {
  if (options.replace && options.append) throw UsageError("INVALID_USAGE", "give --replace or --append, not both");
  if (options.separator == "") throw UsageError("INVALID_USAGE", "--separator cannot be empty");
  return {options.separator == "tab" || options.separator == "\\t" ? "\t" : options.separator, options.header_line};
}

void write_rows(const Context& context, const sql::Path& path, bool exists, TypedRows rows) {
  const std::string name = sql::quoted_name(path);
  const std::string statement =
      exists ? fmt::format("INSERT {} {} BY NAME TABLE given", context.options.replace ? "OVERWRITE" : "INTO", name)
             : fmt::format("CREATE TABLE {} AS TABLE given", name);
  try {
    context.service->warehouse()
        .connect_with(std::move(rows.columns), std::move(rows.rows))
        ->execute({statement}, {}, context.console.interruption());
  } catch (const Error& error) {
    throw Error(error.problem().code, error.problem().message, {}, error.problem().hint);
  }
}

}  // namespace

int import_table(const Context& context) {
  const Options& options = context.options;
  const sql::Path path = table_path(options.name);
  const std::string name = join(path, ".");
  const Sheet sheet =
      read_sheet(*context.invocation.input, options.file == "-" ? "<stdin>" : options.file, layout_of(options));
  const std::vector<sql::ObjectPtr> found = context.service->warehouse().objects(path);
  if (!found.empty() && !options.replace && !options.append) {
    throw UsageError("TABLE_OR_VIEW_ALREADY_EXISTS", name + " exists already", {},
                     "add --replace to replace its rows, or --append to add to them");
  }
  TypedRows rows = typed_rows(sheet, found.empty() ? nullptr : found[0].get());
  Json columns = Json::array();
  std::vector<std::string> shown;
  for (const sql::Field& column : rows.columns) {
    columns.push_back({{"name", column.name}, {"type", to_string(column.type)}});
    shown.push_back(printable(column.name) + " " + to_string(column.type));
  }
  write_rows(context, path, !found.empty(), std::move(rows));
  if (!sheet.titles.empty()) {
    context.console.note(fmt::format("Passed over {} above the header in line {}.",
                                     counted(std::ssize(sheet.titles), "line"), sheet.header.number));
  }
  context.console.out((options.json ? to_text(Json{{"table", name}, {"rows", sheet.rows.size()}, {"columns", columns}})
                                    : fmt::format("Imported {} into {} ({})", counted(std::ssize(sheet.rows), "row"),
                                                  name, join(shown, ", "))) +
                      "\n");
  return exit_success;
}

}  // namespace rowcall::cli
