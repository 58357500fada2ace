#include "warehouse/folder.h"

#include <array>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/catalog.h"
#include "warehouse/history/history.h"

namespace rowcall::warehouse {
namespace {

// Each makes a format of the one before. All but the first may run twice, since the format's file is written last.
constexpr std::array migrations{R"(
  CREATE TABLE objects (path VARCHAR, definition VARCHAR);
  CREATE TABLE identities (id VARCHAR, taken BIGINT);
  CREATE TABLE loaded_files (id VARCHAR, path VARCHAR);
  CREATE TABLE table_changes (name VARCHAR, commits BIGINT, time BIGINT);
  CREATE TABLE receipts (key VARCHAR, script_hash BIGINT, number BIGINT, statements_done BIGINT, session VARCHAR,
                         script VARCHAR, loop_rows VARCHAR, result VARCHAR))",
                                R"(
  ALTER TABLE receipts ADD COLUMN IF NOT EXISTS page VARCHAR;
  ALTER TABLE receipts ADD COLUMN IF NOT EXISTS target VARCHAR;
  ALTER TABLE receipts ADD COLUMN IF NOT EXISTS changed BIGINT;
  ALTER TABLE receipts ADD COLUMN IF NOT EXISTS draft VARCHAR;
  ALTER TABLE loaded_files ADD COLUMN IF NOT EXISTS size BIGINT;
  ALTER TABLE loaded_files ADD COLUMN IF NOT EXISTS modified BIGINT)",
                                R"(
  CREATE TABLE IF NOT EXISTS history (
    id VARCHAR, version BIGINT, time BIGINT, stamp BIGINT, storage VARCHAR, definition VARCHAR, retired VARCHAR,
    replaces_rows BOOLEAN, added BIGINT, removed BIGINT, is_expired BOOLEAN, is_undone BOOLEAN, operation VARCHAR,
    parameters VARCHAR, metrics VARCHAR, is_blind_append BOOLEAN, user_name VARCHAR, user_metadata VARCHAR, job VARCHAR,
    run_id BIGINT, task_key VARCHAR, iteration BIGINT, empties BOOLEAN);
  CREATE TABLE IF NOT EXISTS dropped_tables (
    id VARCHAR, time BIGINT, kept_until BIGINT, definition VARCHAR, name VARCHAR, run_id BIGINT, task_key VARCHAR,
    iteration BIGINT);
  CREATE TABLE IF NOT EXISTS transactions (id VARCHAR, application VARCHAR, version BIGINT, stamp BIGINT);
  ALTER TABLE loaded_files ADD COLUMN IF NOT EXISTS stamp BIGINT;
  ALTER TABLE table_changes ADD COLUMN IF NOT EXISTS version BIGINT)",
                                R"(
  CREATE TABLE IF NOT EXISTS checkpoints (owner VARCHAR, name VARCHAR, content VARCHAR, time BIGINT);
  CREATE TABLE IF NOT EXISTS warehouse AS SELECT uuid()::VARCHAR AS id)"};
constexpr std::int64_t newest_format = migrations.size();
constexpr std::string_view format_file = "format";
constexpr std::string_view database_file = "tables.duckdb";

void write_format(const fs::path& folder) { write_file(folder / format_file, fmt::format("{}\n", newest_format)); }

std::int64_t checked_format(const fs::path& folder) {
  const fs::path file = folder / format_file;
  if (!fs::exists(file)) write_format(folder);
  const std::string found(trim(read_bytes(file)));
  if (const std::int64_t format = parse_integer(found).value_or(0); format >= 1 && format <= newest_format)
    return format;
  throw Error("WAREHOUSE_FORMAT",
              fmt::format("The warehouse has format {}, and this Rowcall reads up to format {}.",
                          printable(first_characters(found, 20)), newest_format),
              {file.string()}, "Use the newer Rowcall that wrote it.");
}

void migrate(const fs::path& file, std::int64_t format) {
  Database database(file);
  Connection connection(database);
  connection.begin();
  for (const char* script : std::span(migrations).subspan(format)) connection.run(script);
  if (format == 0) Catalog::add_defaults(connection);
  if (format < 3) History::begin(connection);
  connection.commit();
  connection.run("CHECKPOINT");
}

void create_database(const fs::path& folder) {
  const fs::path draft = draft_database(folder);
  Database::create(draft);
  migrate(draft, 0);
  adopt_draft_database(folder);
  sync_path(fs::absolute(folder).parent_path());
}

Error file_failure(const fs::filesystem_error& error) {
  const bool is_full = error.code() == std::errc::no_space_on_device;
  return {is_full ? "DISK_FULL" : "WAREHOUSE_FAILURE",
          fmt::format("The warehouse's files cannot be used: {}.", error.code().message()),
          {(error.path2().empty() ? error.path1() : error.path2()).string()}};
}

}  // namespace

fs::path draft_database(const fs::path& folder) {
  remove_draft_database(folder);
  fs::create_directory(folder / "draft");
  return folder / "draft" / database_file;
}

void adopt_draft_database(const fs::path& folder) {
  // A log belongs to its own file.
  for (const fs::path& each : {folder, folder / "draft"}) {
    if (fs::exists(each / fmt::format("{}.wal", database_file)))
      throw Error("WAREHOUSE_FAILURE", "A log is in the way.", {each});
  }
  sync_path(folder / "draft" / database_file);
  fs::rename(folder / "draft" / database_file, folder / database_file);
  sync_path(folder);
}

void remove_draft_database(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder / "draft", ignored);
}

fs::path prepare_folder(const fs::path& folder) try {
  // DuckDB would take what follows for a URL's query, and put its log somewhere else.
  if (fs::absolute(folder).native().find('?') != std::string::npos) {
    throw Error("WAREHOUSE_FAILURE", "The path of the warehouse cannot hold a question mark.", {folder.string()},
                "Choose another home.");
  }
  const std::int64_t format = checked_format(folder);
  if (!fs::exists(folder / database_file)) create_database(folder);
  remove_draft_database(folder);
  if (format < newest_format) {
    migrate(folder / database_file, format);
    write_format(folder);
  }
  return folder / database_file;
} catch (const fs::filesystem_error& error) {
  throw file_failure(error);
}

void copy_folder(const Database& database, std::int64_t mark, const fs::path& to) try {
  write_format(to);
  database.copy_to(to, mark);
  sync_path(to);
} catch (const fs::filesystem_error& error) {
  throw file_failure(error);
}

}  // namespace rowcall::warehouse
