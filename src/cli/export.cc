#include "cli/export.h"

#include <fmt/format.h>

#include "base/csv.h"
#include "bundle/paths.h"
#include "cli/command_table.h"
#include "service/warehouses/parquet_export.h"

namespace rowcall::cli {

void settle_format(Options& options) {
  if (options.format.empty() && options.output.empty()) return;
  const std::string format =
      options.format.empty() ? bundle::extension_of(options.output).erase(0, 1) : to_lower(options.format);
  if (format != "csv" && format != "parquet")
    throw wrong_usage("the format is csv or parquet", "give it with --format, or end the file's name with it");
  if (options.json) throw wrong_usage("--json goes with neither --format nor --output");
  if (format == "parquet" && options.output.empty())
    throw wrong_usage("Parquet needs a file", "name one with --output");
  options.format = format;
}

void export_bytes(const Context& context, std::string_view bytes) {
  const fs::path file = context.resolve(context.options.output);
  std::error_code absent;
  // It is replaced in one step, which would also replace a device or a pipe.
  if (fs::exists(file, absent) && !fs::is_regular_file(file, absent))
    throw UsageError("INVALID_PATH", "--output names something that is no plain file", {file});
  write_file(fs::weakly_canonical(file), bytes);
  context.console.note("Wrote " + context.options.output);
}

void export_table(const Context& context, const Table& table) {
  Console& console = context.console;
  if (context.options.format == "parquet")
    return export_bytes(context,
                        service::parquet_of_table(context.service->warehouse(), table, console.interruption()));
  std::string lines = csv_lines(table);
  if (!context.options.output.empty()) return export_bytes(context, lines.insert(0, byte_order_mark));
  if (console.terminal().out_columns > 0) std::erase(lines, '\r');
  console.out(console.terminal().out_columns > 0 ? printable_lines(lines) : lines);
}

}  // namespace rowcall::cli
