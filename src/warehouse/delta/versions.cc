// A folder's history and its change feed.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/delta/snapshot.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Value;
using Change = sql::VersionReader::Change;
using Rows = sql::TableStreamOptions::Rows;

Value value_of(const Json& given, Kind kind) {
  if (kind == Kind::boolean) return given.is_boolean() ? Value::of_boolean(given) : Value{};
  if (kind == Kind::int64) return given.is_number() ? Value::of_integer(given.get<std::int64_t>()) : Value{};
  return given.is_null() ? Value{} : Value::of_text(given.is_string() ? given.get<std::string>() : to_text(given));
}

// Columns may only have been added.
void check_grows(const Json& earlier, const DeltaSchema& shown, std::int64_t version, const std::string& url) {
  const DeltaSchema before(earlier);
  for (std::size_t i = 0; i < before.columns.size(); ++i) {
    const std::size_t index = index_of(shown.stored, before.stored[i].name);
    if (index < shown.columns.size() && shown.columns[index] == before.columns[i] &&
        shown.is_partition(index) == before.is_partition(i))
      continue;
    throw Error("DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE",
                fmt::format("The changes of {} cannot be read from version {}, since its column `{}` has changed.", url,
                            version, before.columns[i].name),
                {}, "Read the changes from a later version on.");
  }
}

Change::Kind kind_of(const Json& actions) {
  const auto has = [&](const char* kind) {
    return std::ranges::any_of(
        actions, [&](const Json& each) { return each.contains(kind) && each[kind].at("dataChange") == true; });
  };
  if (has("remove")) return has("add") ? Change::Kind::rewrites : Change::Kind::deletes;
  return has("add") ? Change::Kind::appends : Change::Kind::none;
}

// A commit without files of changes is told by the files that it adds and removes.
void add_changes(const Json& actions, std::int64_t version, Millis time, Rows rows, std::vector<FilePart>& parts) {
  const auto add = [&](const LogFile& file, const char* type, const Json& only = {}) {
    if (file.size < 0) throw sql::unsupported(0, "the changes of a commit that does not describe the files it removes");
    const Row constants{type == nullptr ? Value{} : Value::of_text(type), Value::of_integer(version),
                        Value::of_integer(sql::Int128{time} * 1000)};
    parts.push_back({file, std::ssize(parts), constants, only, type == nullptr});
  };
  if (rows != Rows::changes) {
    if (rows == Rows::appends && kind_of(actions) != Change::Kind::appends) return;
    for (const Json& action : actions) {
      if (action.contains("add") && action["add"].at("dataChange")) add(LogFile::of_action(action["add"]), "insert");
    }
    return;
  }
  if (!find_action(actions, "cdc").is_null()) {
    for (const Json& action : actions) {
      if (action.contains("cdc")) add(LogFile::of_action(action["cdc"]), nullptr);
    }
    return;
  }
  std::map<fs::path, LogFile> added, removed;
  for (const Json& action : actions) {
    for (const char* kind : {"add", "remove"}) {
      if (!action.contains(kind) || !action[kind].at("dataChange")) continue;
      const LogFile file = LogFile::of_action(action[kind]);
      (action.contains("add") ? added : removed).emplace(file.relative_path(), file);
    }
  }
  // Of a file that stays, the rows that only one of its two vectors lists.
  const auto add_all = [&](const auto& files, const auto& others, const char* type) {
    for (const auto& [path, file] : files) {
      const auto other = others.find(path);
      if (other == others.end()) {
        add(file, type);
      } else if (!other->second.deletion_vector.is_null()) {
        add(file, type, other->second.deletion_vector);
      }
    }
  };
  add_all(removed, added, "delete");
  add_all(added, removed, "insert");
}

}  // namespace

const DeltaLog::Listing& FolderSnapshot::listing() const {
  if (listing_) return *listing_;
  DeltaLog::Listing found = log().list();
  found.times.erase(found.times.upper_bound(version()), found.times.end());
  if (!found.times.contains(version()) || !found.times.contains(found.first_readable))
    throw Error("DELTA_VERSIONS_NOT_CONTIGUOUS", fmt::format("Entries are missing from the Delta log of {}.", url()));
  return listing_.emplace(std::move(found));
}

Millis FolderSnapshot::time_of(std::int64_t version) const {
  if (is_set(base_->metadata, "delta.enableInCommitTimestamps")) {
    const Json info = find_action(log().actions(version), "commitInfo");
    if (info.contains("inCommitTimestamp") && info["inCommitTimestamp"].is_number()) return info["inCommitTimestamp"];
  }
  return std::prev(listing().times.upper_bound(std::max(version, listing().times.begin()->first)))->second;
}

std::vector<Change> FolderSnapshot::changes_in(const std::string& /*id*/, std::int64_t first, std::int64_t last) {
  std::vector<Change> found;
  for (std::int64_t number = first; number <= last; ++number) {
    if (const Json actions = log().actions(number); !actions.is_null()) found.push_back({number, kind_of(actions)});
  }
  return found;
}

sql::VersionReader::Span FolderSnapshot::span(const std::string& /*id*/) {
  const std::int64_t first = listing().first_readable;
  return {first, version(), time_of(first) * 1000, time_of(version()) * 1000, -1};
}

std::int64_t FolderSnapshot::version_at(const std::string& /*id*/, std::int64_t time) {
  const auto versions = std::views::iota(listing().first_readable, version() + 1);
  const auto later =
      std::ranges::partition_point(versions, [&](std::int64_t each) { return time_of(each) * 1000 <= time; });
  return later == versions.begin() ? -1 : *(later - 1);
}

std::optional<std::int64_t> FolderSnapshot::last_load() const {
  for (std::int64_t number = version(); number >= 0; --number) {
    const Json actions = log().actions(number);
    if (actions.is_null()) break;
    const Json info = find_action(actions, "commitInfo");
    const std::string operation = info.contains("operation") ? value_of(info["operation"], Kind::string).text : "";
    if (operation == "COPY INTO") return info.value(stamp_key, std::int64_t{0});
    if (operation == "CLONE" || operation.find("REPLACE TABLE") != std::string::npos) break;
  }
  return std::nullopt;
}

sql::ObjectPtr FolderSnapshot::history(std::int64_t most) const {
  struct Member {
    const char* column;
    const char* key;
    Kind kind = Kind::string;
  };
  constexpr auto members = std::to_array<Member>({{"user_id", "userId"},
                                                  {"user_name", "userName"},
                                                  {"operation", "operation"},
                                                  {"parameters", "operationParameters"},
                                                  {"job", "job"},
                                                  {"notebook", "notebook"},
                                                  {"cluster_id", "clusterId"},
                                                  {"read_version", "readVersion", Kind::int64},
                                                  {"isolation", "isolationLevel"},
                                                  {"is_blind_append", "isBlindAppend", Kind::boolean},
                                                  {"metrics", "operationMetrics"},
                                                  {"user_metadata", "userMetadata"},
                                                  {"engine", "engineInfo"}});
  std::vector<Field> columns{{"version", Kind::int64}, {"time", Kind::int64}};
  for (const Member& member : members) columns.push_back({member.column, member.kind});
  std::vector<Row> rows;
  for (const auto& [number, time] : listing().times | std::views::reverse | std::views::take(most)) {
    const Json info = find_action(log().actions(number), "commitInfo");
    Row& row =
        rows.emplace_back(Row{Value::of_integer(number), Value::of_integer(sql::Int128{time_of(number)} * 1000)});
    for (const Member& member : members)
      row.push_back(info.contains(member.key) ? value_of(info[member.key], member.kind) : Value{});
  }
  return shared(provided_table({"delta", url()}, listed_rows(std::move(columns), std::move(rows))));
}

sql::ObjectPtr FolderSnapshot::changes(std::int64_t first, std::int64_t last, Rows rows) const {
  // As in Delta, the rows have the latest columns, unless the table maps them.
  DeltaSchema shown(base_->metadata);
  if (shown.is_mapped) shown = DeltaSchema(read(last)->metadata);
  std::vector<FilePart> parts;
  for (std::int64_t number = first; number <= last; ++number) {
    const Json actions = log().actions(number);
    if (actions.is_null())
      throw Error("DELTA_VERSIONS_NOT_CONTIGUOUS",
                  fmt::format("Version {} is missing from the Delta log of {}.", number, url()));
    const Json changed = find_action(actions, "metaData");
    if (const Json metadata = changed.is_null() && number == first ? read(first)->metadata : changed;
        !metadata.is_null()) {
      check_grows(metadata, shown, number, url());
      if (rows == Rows::changes && !is_set(metadata, "delta.enableChangeDataFeed")) {
        throw Error("DELTA_MISSING_CHANGE_DATA",
                    fmt::format("Change data was not recorded for version {} of {}.", number, url()), {},
                    "Set the table property delta.enableChangeDataFeed to true, and read from that version on.");
      }
    }
    if (number == first && !changed.is_null() && !find_action(actions, "remove").is_null())
      check_grows(read(first - 1)->metadata, shown, number, url());
    add_changes(actions, number, time_of(number), rows, parts);
  }
  const std::vector<Field> added{
      {"_change_type", Kind::string}, {"_commit_version", Kind::int64}, {"_commit_timestamp", Kind::timestamp}};
  std::vector<Field> columns = shown.columns;
  columns.insert(columns.end(), added.begin(), added.end());
  sql::Object table =
      provided_table({"delta", url()}, delta_rows(reading_, std::move(shown), added, [parts] { return parts; }));
  table.columns = definitions_of(columns);
  return shared(std::move(table));
}

}  // namespace rowcall::warehouse
