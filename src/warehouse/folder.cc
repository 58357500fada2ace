#include "warehouse/folder.h"

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/change_log.h"
#include "warehouse/directory.h"
#include "warehouse/receipts.h"

namespace rowcall::warehouse {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::string_view format_file = "format";
constexpr std::string_view database_file = "tables.duckdb";

void check_format(const fs::path& file) {
  if (!fs::exists(file)) write_file(file, fmt::format("{}\n", format_version));
  const std::string found(trim(read_bytes(file)));
  if (found == format_version) return;
  throw Error("WAREHOUSE_FORMAT",
              fmt::format("The warehouse has format {}, and this Rowcall reads only format {}.",
                          printable(first_characters(found, 20)), format_version),
              {file.string()}, "Use the newer Rowcall that wrote it.");
}

void create_database(const fs::path& folder) {
  const fs::path draft = folder / "draft";
  fs::remove_all(draft);
  fs::create_directory(draft);
  {
    Database database(draft / database_file);
    Connection connection(database);
    connection.run("BEGIN");
    Directory::create(connection);
    Receipts::create(connection);
    ChangeLog::create(connection);
    connection.commit();
    connection.run("CHECKPOINT");
  }
  fs::rename(draft / database_file, folder / database_file);
  sync_path(folder);
  fs::remove_all(draft);
}

Error file_failure(const fs::filesystem_error& error) {
  const bool is_full = error.code() == std::errc::no_space_on_device;
  return {is_full ? "DISK_FULL" : "WAREHOUSE_FAILURE",
          fmt::format("The warehouse's files cannot be used: {}.", error.code().message()),
          {(error.path2().empty() ? error.path1() : error.path2()).string()}};
}

}  // namespace

fs::path prepare_folder(const fs::path& folder) try {
  // DuckDB would take what follows for a URL's query, and put its log somewhere else.
  if (fs::absolute(folder).native().find('?') != std::string::npos) {
    throw Error("WAREHOUSE_FAILURE", "The path of the warehouse cannot hold a question mark.", {folder.string()},
                "Choose another home.");
  }
  check_format(folder / format_file);
  if (!fs::exists(folder / database_file)) create_database(folder);
  return folder / database_file;
} catch (const fs::filesystem_error& error) {
  throw file_failure(error);
}

void copy_folder(const fs::path& from, const fs::path& to) try {
  fs::create_directories(to);
  // The database may have several logs. Folders hold only what a query spills.
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    if (!entry.is_regular_file()) continue;
    fs::copy_file(entry.path(), to / entry.path().filename());
    sync_path(to / entry.path().filename());
  }
  sync_path(to);
} catch (const fs::filesystem_error& error) {
  throw file_failure(error);
}

}  // namespace rowcall::warehouse
