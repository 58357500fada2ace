#pragma once

#include "base/table.h"
#include "cli/context.h"

// What --format and --output ask for.
namespace rowcall::cli {

// Fills in the format from the file's name. Throws UsageError for flags that do not go together.
void settle_format(Options& options);

// These need a format.
void export_bytes(const Context& context, std::string_view bytes);
void export_table(const Context& context, const Table& table);

}  // namespace rowcall::cli
