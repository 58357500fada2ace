#include "warehouse/files/writing.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/plan/literals.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/files/overwriting.h"

namespace rowcall::warehouse {
namespace {

using Mode = sql::FileWrite::Mode;

class Writer {
 public:
  Writer(Connection& connection, const sql::FileWrite& write, Draft& draft, const std::stop_token& stop)
      : connection_(connection), write_(write), draft_(draft), stop_(stop) {}

  void write(const std::string& query) {
    connection_.run("SET TimeZone = 'UTC'");
    draft_.begin();
    if (!write_.is_partitioned) return copy(fmt::format("({}) WHERE ", query), {});
    // In order of partition, so that each is found without a scan of the others.
    connection_.run(
        fmt::format("CREATE TEMPORARY TABLE staged AS SELECT *, dense_rank() OVER (ORDER BY c0) AS part FROM "
                    "(SELECT *, row_number() OVER () AS place FROM ({})) ORDER BY part, place",
                    query),
        stop_);
    const auto names =
        connection_.rows("SELECT c0 FROM staged GROUP BY part, c0 ORDER BY part", {sql::Kind::string}, stop_);
    for (std::size_t i = 0; i < names.size(); ++i)
      copy(fmt::format("staged WHERE part = {} AND ", i + 1), names[i][0].text);
  }

 private:
  // `rows` follows FROM, and awaits a condition.
  void copy(const std::string& rows, const fs::path& partition) {
    const fs::path file = draft_.add_partition(partition);
    try {
      draft_.rows +=
          connection_.run(fmt::format("COPY ({}SELECT {} FROM {}{}) TO {} ({})",
                                      write_.header ? "SELECT " + *write_.header + " UNION ALL " : "", write_.values,
                                      rows, write_.condition, sql::string_sql(file.native()), write_.format),
                          stop_);
      draft_.rows -= write_.header ? 1 : 0;
    } catch (const Error& error) {
      if (!is_storage_failure(error.problem())) throw;
      throw Error("IO_ERROR",
                  fmt::format("Cannot write {}. {}", draft_.shown(),
                              error.problem().code == "DISK_FULL" ? "Its disk is full." : error.problem().message));
    }
    sync_path(file);
    sync_path(file.parent_path());
  }

  Connection& connection_;
  const sql::FileWrite& write_;
  Draft& draft_;
  const std::stop_token& stop_;
};

// The folder of a volume, a mapped prefix or a mount is there before anything is written, and is never replaced.
Mode mode_at_root(const Location& place, Mode mode) {
  const bool is_volume = place.key.empty();
  if (mode == Mode::overwrite)
    throw refusal_to_delete(place.shown(), is_volume ? "a whole volume" : "a whole location");
  place.folder.make_folders(place.path);
  // Cloud storage has no empty folders.
  const bool is_absent = !is_volume && mode <= Mode::ignore && place.folder.list(place.path, "", 1).empty();
  return is_absent ? Mode::append : mode;
}

bool is_root(const Location& place) {
  if (!place.key.empty()) return place.path.empty();
  return !place.is_local && std::ranges::count(place.shown(), '/') == 4;
}

Error spanning(const Location& place, const std::string& branch) {
  return {"UNSUPPORTED_FEATURE",
          fmt::format("Rowcall cannot write {}, since {} in it leads to another location.", place.shown(), branch),
          {},
          "Write to a folder of its own."};
}

}  // namespace

std::unique_ptr<Draft> draft_files(Connection& connection, const std::string& query, const sql::FileWrite& write,
                                   const Locations& locations, const DraftNotes& notes, const std::stop_token& stop) {
  const Location place = locate_frame_path(locations, write.path, Locations::Use::write);
  if (place.folder.find(place.path / "_delta_log"))
    throw Error("DELTA_INVALID_FORMAT", fmt::format("{} is a Delta table.", place.shown()), {},
                "Write to it in the format delta.");
  const Mode mode = is_root(place) ? mode_at_root(place, write.mode) : write.mode;
  const std::set<std::string> branches = locations.branches(place);
  if (!branches.empty() && mode != Mode::append) throw spanning(place, *branches.begin());
  const bool is_guarded = !notes.is_in_home(place.folder);
  if (mode == Mode::overwrite && is_guarded) check_may_delete(place.folder, place.path);
  auto draft = std::make_unique<Draft>(notes, place, mode, place.folder.find(place.path).has_value(), write.extension,
                                       write.name);
  if (!draft->may_publish()) return nullptr;
  Writer(connection, write, *draft, stop).write(query);
  if (stop.stop_requested()) throw canceled();
  // Before any partition is in place.
  for (const fs::path& partition : draft->partitions()) {
    if (!partition.empty() && branches.contains(*partition.begin())) throw spanning(place, *partition.begin());
    if (mode == Mode::overwrite_partitions && is_guarded) check_may_delete(place.folder, place.path / partition);
  }
  return draft;
}

}  // namespace rowcall::warehouse
