// The statements that choose whole files: VACUUM, RESTORE, OPTIMIZE and CONVERT TO DELTA.
#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/cast.h"
#include "warehouse/delta/snapshot.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using Entry = ConfinedFolder::Entry;

// Spark's rule.
bool is_hidden(const Entry& file) {
  return std::ranges::any_of(split(file.name, '/'), [](const std::string& name) {
    return name.starts_with('.') ||
           (name.starts_with('_') && name != change_folder && name.find('=') == std::string::npos);
  });
}

Json partition_values(const Entry& file, const std::vector<sql::Field>& partitions) {
  std::vector<std::string> folders = split(file.name, '/');
  folders.pop_back();
  std::erase_if(folders, [](const std::string& name) { return name.find('=') == std::string::npos; });
  if (folders.size() != partitions.size()) {
    throw Error("DELTA_NUM_PARTITION_COLUMNS_MISMATCH",
                fmt::format("The statement names {}, and {} has {}.",
                            counted(std::ssize(partitions), "partition column"), file.name, folders.size()),
                {}, "List them all, with their types, after PARTITIONED BY.");
  }
  Json values = Json::object();
  for (std::size_t i = 0; i < folders.size(); ++i) {
    const std::size_t equals = folders[i].find('=');
    const std::string text = sql::percent_decoded(folders[i].substr(equals + 1));
    const sql::Field& column = partitions[i];
    const bool is_null = text.empty() || text == "__HIVE_DEFAULT_PARTITION__";
    const auto value =
        is_null ? sql::Value{} : try_cast_value(sql::Value::of_text(text), sql::Kind::string, column.type);
    if (!equals_ignoring_case(sql::percent_decoded(folders[i].substr(0, equals)), column.name) || !value)
      throw Error("INVALID_PARTITION_VALUE", fmt::format("The folder {} does not fit the {} column `{}`.", folders[i],
                                                         to_string(column.type), column.name));
    values[column.name] = partition_text(*value, column.type);
  }
  return values;
}

}  // namespace

bool FolderSnapshot::holds_files() const {
  constexpr std::size_t enough = 10'000;
  const Location& place = log().folder();
  if (const auto own = place.folder.find(place.path); own && !own->is_folder) return true;
  return std::ranges::any_of(place.folder.walk(place.path, enough), [](const Entry& file) {
    return !is_hidden(file) && !file.name.ends_with(data_file_ending);
  });
}

// Delta deletes every file that it does not know. This leaves those that it could not have written, and other tables.
std::vector<std::string> FolderSnapshot::unused_files(std::int64_t retention) const {
  const Millis since = now_ms() - retention / 1000;
  std::set<fs::path> needed;
  const auto need = [&](const LogFile& file) {
    needed.insert(file.relative_path());
    if (const auto vector = log().vector_file(file.deletion_vector)) needed.insert(*vector);
  };
  std::ranges::for_each(log().files(*base_), need);
  for (const auto& [number, time] : std::views::reverse(listing().times)) {
    if (retention == 0 || time_of(number) < since) break;
    for (const Json& action : log().actions(number)) {
      if (action.contains("remove") || action.contains("cdc")) need(LogFile::of_action(action.front()));
    }
  }
  const std::vector<Entry> files = log().folder().folder.walk(log().folder().path);
  std::set<std::string> inner_tables;
  for (const Entry& file : files) {
    if (const std::size_t end = file.name.find("/_delta_log/"); end != std::string::npos)
      inner_tables.insert(file.name.substr(0, end + 1));
  }
  std::vector<std::string> unused;
  for (const Entry& file : files) {
    const bool is_deltas =
        file.name.ends_with(".parquet") || fs::path(file.name).filename().native().starts_with("deletion_vector_");
    const auto holds_it = [&](const std::string& folder) { return file.name.starts_with(folder); };
    if (is_deltas && !is_hidden(file) && file.modified_time <= since && !needed.contains(file.name) &&
        std::ranges::none_of(inner_tables, holds_it))
      unused.push_back(file.name);
  }
  return unused;
}

sql::DeltaSnapshot::Restoration FolderSnapshot::restore_files(std::int64_t version) {
  const DeltaVersionPtr then = read(version);
  const auto only_in = [](const std::vector<LogFile>& files, const std::vector<LogFile>& others) {
    const auto key = [](const LogFile& file) { return std::pair(file.relative_path(), to_text(file.deletion_vector)); };
    std::set<std::pair<fs::path, std::string>> known;
    for (const LogFile& file : others) known.insert(key(file));
    std::vector<LogFile> found;
    std::ranges::copy_if(files, std::back_inserter(found),
                         [&](const LogFile& file) { return !known.contains(key(file)); });
    return found;
  };
  chosen_ = {only_in(log().files(*then), log().files(*base_)), only_in(log().files(*base_), log().files(*then))};
  for (const LogFile& file : chosen_.added) {
    for (const fs::path& path : {file.relative_path(), log().vector_file(file.deletion_vector).value_or("")}) {
      if (path.empty() || log().folder().folder.find(log().folder().path / path)) continue;
      throw Error("DELTA_RESTORE_MISSING_FILES",
                  fmt::format("Version {} of {} cannot be restored, since its file {} is gone.", version, url(),
                              path.native()));
    }
  }
  return {size_of(log().files(*then)), size_of(chosen_.removed), size_of(chosen_.added)};
}

bool FolderSnapshot::compact_files() {
  constexpr std::int64_t small_bytes = 16 << 20;
  const std::vector<LogFile>& files = log().files(*base_);
  std::map<std::string, std::vector<std::size_t>> by_partition;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const nlohmann::json in_order = files[i].partition_values;
    if (files[i].size < small_bytes) by_partition[in_order.dump()].push_back(i);
  }
  chosen_ = {};
  for (const auto& [partition, small] : by_partition) {
    if (small.size() > 1) chosen_.rewritten.insert(chosen_.rewritten.end(), small.begin(), small.end());
  }
  return !chosen_.rewritten.empty();
}

std::vector<sql::Field> FolderSnapshot::adopt_files(const std::vector<sql::Field>& partitions) {
  const Location& place = log().folder();
  std::vector<DataFile> files;
  chosen_.added.clear();
  for (const Entry& file : place.folder.walk(place.path)) {
    if (is_hidden(file) || file.size == 0) continue;
    files.push_back({place / file.name, file});
    chosen_.added.push_back({sql::percent_encoded(file.name, "% \"#:<>?[\\]^`{|}"), file.size, file.modified_time,
                             partition_values(file, partitions)});
  }
  if (files.empty()) throw Error("DELTA_EMPTY_DIRECTORY", fmt::format("There are no Parquet files at {}.", url()));
  const FileOptions options{.merges_schemas = true};
  std::vector<sql::Field> columns = parquet_format(reading_.engine, options)->examine(files, reading_.stop);
  std::erase_if(columns,
                [&](const sql::Field& column) { return index_of(partitions, column.name) < partitions.size(); });
  columns.insert(columns.end(), partitions.begin(), partitions.end());
  return columns;
}

}  // namespace rowcall::warehouse
