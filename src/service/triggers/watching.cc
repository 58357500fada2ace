#include "service/triggers/watching.h"

#include <ranges>

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/locations.h"
#include "bundle/paths.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

// Nothing unless it is in a real store.
std::optional<Location> place_in_store(const Home& home, const store::Origin& job, const std::string& folder) {
  const auto inside = bundle::path_below("/Volumes", folder);
  if (inside ? std::distance(inside->begin(), inside->end()) < 3 : folder.starts_with('/')) return std::nullopt;
  const Location place = Locations(home.locations(), {job.folder, job.target}).locate(folder);
  return place.folder.store() != nullptr ? std::optional(place) : std::nullopt;
}

Error too_many_files(const model::Trigger& trigger) {
  return {"LIMIT_EXCEEDED",
          fmt::format("the folder holds more than the limit of {} files", with_commas(watched_files_max)),
          {trigger.url},
          "move the files that are done elsewhere"};
}

TextMap marks_in_store(const Location& place, const model::Trigger& trigger) {
  const std::vector<ConfinedFolder::Entry> files = place.folder.walk(place.path, watched_files_max + 1);
  if (files.size() > watched_files_max) throw too_many_files(trigger);
  TextMap marks;
  for (const ConfinedFolder::Entry& file : files) {
    const std::string path = '/' + file.name;
    if (path.find("/.") == std::string::npos && path.find("/_") == std::string::npos)
      marks[path] = fmt::format("{} {}", file.size, file.modified_time);
  }
  return marks;
}

fs::path local_folder(const Home& home, const store::Origin& job, const std::string& folder) {
  const auto inside = bundle::path_below("/Volumes", folder);
  if (!inside && folder.starts_with('/')) return folder;
  if (inside && std::distance(inside->begin(), inside->end()) < 3) return home.volumes_folder() / *inside;
  const Locations locations(home.locations(), {job.folder, job.target});
  const Location place = locations.locate(folder);
  if (!inside && place.folder.store() == nullptr)
    place.folder.find(place.path / "*");  // Refuses a path through a link.
  if (const auto branches = locations.branches(place); !branches.empty()) {
    throw Error(
        "UNSUPPORTED_FEATURE",
        fmt::format("Rowcall cannot watch {}, since {} in it leads to another location", folder, *branches.begin()), {},
        "watch a folder that lies in one location");
  }
  return place.real();
}

}  // namespace

fs::path watched_folder(const Home& home, const store::Origin& job, const model::Trigger& trigger) {
  return bundle::tidy(local_folder(home, job, trigger.folder));
}

std::optional<TextMap> file_marks(const Home& home, const store::Origin& job, const model::Trigger& trigger) try {
  const fs::path folder = watched_folder(home, job, trigger);
  if (const auto place = place_in_store(home, job, trigger.folder)) return marks_in_store(*place, trigger);
  if (!fs::exists(folder)) return std::nullopt;
  TextMap marks;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (++entries > watched_files_max) throw too_many_files(trigger);
    // As Spark has it, such names are for drafts and bookkeeping.
    const char initial = entry->path().filename().native().front();
    struct stat status{};
    if (initial == '.' || initial == '_') {
      entry.disable_recursion_pending();
    } else if (stat(entry->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      marks[entry->path().native().substr(folder.native().size())] =
          fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
  }
  return marks;
} catch (const fs::filesystem_error& error) {
  throw Error("IO_ERROR", "cannot list the folder: " + error.code().message(), {trigger.url});
}

TextMap table_marks(warehouse::Warehouse& warehouse) {
  constexpr std::int64_t rows_before_folding = 10'000;
  std::int64_t rows = 0;
  TextMap marks;
  for (const auto& [table, version] : warehouse.table_versions(rows))
    marks[table] = fmt::format("{} {}", version.commits, version.time_ms) +
                   (version.number ? fmt::format(" {}", *version.number) : "");
  if (rows > std::ssize(marks) + rows_before_folding) {
    const auto names = std::views::keys(marks);
    warehouse.watch_only({names.begin(), names.end()});
  }
  return marks;
}

warehouse::TableVersion version_in(std::string_view mark) {
  const std::vector<std::string> parts = split(mark, ' ');
  return {parse_integer(parts.at(0)).value(), parse_integer(parts.at(1)).value(),
          parts.size() > 2 ? parse_integer(parts[2]) : std::nullopt};
}

void watch_tables(OwnedHome& owner, warehouse::Warehouse& warehouse, std::set<std::string> more) {
  std::vector<store::TriggerRecord> watchers;
  owner.peek([&](store::Store& store) { watchers = store.triggers_due(0); });
  for (const store::TriggerRecord& watcher : watchers) {
    const model::Trigger trigger = model::triggers_of(watcher.settings).at(0);
    more.insert(trigger.tables.begin(), trigger.tables.end());
  }
  warehouse.watch_only(more);
}

}  // namespace rowcall::service
