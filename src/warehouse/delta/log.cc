#include "warehouse/delta/log.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "base/lake.h"
#include "base/object_store.h"
#include "base/text.h"
#include "sql/values/value.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

constexpr std::size_t digits = 20;
constexpr const char* log_folder = "_delta_log";

std::string padded(std::int64_t version) { return fmt::format("{:020}", version); }

// Nothing unless the name is a version, and then that.
std::optional<std::int64_t> version_in(std::string_view name, std::string_view kind) {
  return name.size() > digits && name.substr(digits).starts_with(kind) ? parse_integer(name.substr(0, digits))
                                                                       : std::nullopt;
}

std::optional<std::int64_t> commit_named(std::string_view name) {
  return name.ends_with(".json") ? version_in(name, ".json") : std::nullopt;
}

bool is_missing(const Error& error) { return error.problem().code == "PATH_NOT_FOUND"; }

// The versions that were last used, of any folder.
class RecentVersions {
 public:
  DeltaVersionPtr find(const std::string& folder, std::int64_t number, std::uint64_t fingerprint) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [its_folder, version] : kept_) {
      if (its_folder == folder && version->number == number && version->fingerprint == fingerprint) return version;
    }
    return nullptr;
  }

  DeltaVersionPtr keep(const std::string& folder, std::int64_t number, std::uint64_t fingerprint, Json metadata,
                       Json protocol) {
    constexpr std::size_t most = 32;
    const auto version = std::make_shared<DeltaVersion>();
    version->number = number;
    version->fingerprint = fingerprint;
    version->metadata = std::move(metadata);
    version->protocol = std::move(protocol);
    if (fingerprint == 0) return version;
    const std::scoped_lock lock(mutex_);
    std::erase_if(kept_, [&](const auto& each) { return each.first == folder; });
    if (kept_.size() == most) kept_.pop_front();
    return kept_.emplace_back(folder, version).second;
  }

 private:
  std::mutex mutex_;
  std::deque<std::pair<std::string, DeltaVersionPtr>> kept_;
};

RecentVersions& recent_versions() {
  static RecentVersions all;
  return all;
}

}  // namespace

LogFile LogFile::of_action(const Json& action) {
  const auto member = [](const Json& json, const char* name, const Json& otherwise) {
    return json.contains(name) && !json[name].is_null() ? json[name] : otherwise;
  };
  const Json vector = member(action, "deletionVector", Json::object());
  return {action.at("path"),
          member(action, "size", -1),
          member(action, "modificationTime", 0),
          member(member(action, "fileConstantValues", action), "partitionValues", Json::object()),
          member(action, "stats", ""),
          member(vector, "storageType", nullptr).is_null() ? Json() : vector};
}

fs::path LogFile::relative_path() const {
  const std::string text = sql::percent_decoded(path);
  fs::path inner = fs::path(text).lexically_normal();
  const bool is_inside =
      !text.empty() && inner.is_relative() && *inner.begin() != ".." && text.find('\0') == std::string::npos;
  if (is_inside && path.find(":/") == std::string::npos) return inner;
  throw Error("UNSUPPORTED_FEATURE",
              "Rowcall does not support a Delta table whose files lie outside its folder, such as a shallow clone.");
}

Json LogFile::action() const { return {{"path", path}, {"partitionValues", partition_values}, {"size", size}}; }

std::string setting(const Json& metadata, std::string_view key) {
  for (const auto& each : metadata.at("configuration").items()) {
    if (equals_ignoring_case(each.key(), key) && each.value().is_string()) return each.value();
  }
  return "";
}

bool is_set(const Json& metadata, std::string_view key) { return equals_ignoring_case(setting(metadata, key), "true"); }

Json find_action(const Json& actions, const char* kind) {
  const auto found = std::ranges::find_if(actions, [&](const Json& action) { return action.contains(kind); });
  return found == actions.end() ? Json() : found->at(kind);
}

std::string DeltaLog::identity() const {
  if (const ObjectStore* store = folder_.folder.store()) return store->real_address(folder_.path);
  std::error_code ignored;
  return fs::weakly_canonical(folder_.real(), ignored);
}

std::vector<ConfinedFolder::Entry> DeltaLog::files_in(const fs::path& path, std::string_view after) const try {
  const ObjectStore* store = folder_.folder.store();  // It can begin a listing anywhere, but only of all that is below.
  std::vector<ConfinedFolder::Entry> entries = store != nullptr ? store->walk(folder_.path / path, SIZE_MAX, after)
                                                                : folder_.folder.list(folder_.path / path, after);
  std::erase_if(entries, [](const ConfinedFolder::Entry& entry) {
    return entry.is_folder || entry.name.find('/') != std::string::npos;
  });
  return entries;
} catch (const Error& error) {
  if (!is_missing(error)) throw;
  return {};
}

std::string DeltaLog::head_of(const std::string& name) const try {
  constexpr std::size_t bytes = 4096;
  return folder_.folder.read(folder_.path / log_folder / name, bytes);
} catch (const Error& error) {
  if (!is_missing(error)) throw;
  return "";
}

std::int64_t DeltaLog::latest() const {
  const Json hint = Json::parse(head_of("_last_checkpoint"), nullptr, false);
  const bool has_hint = hint.contains("version") && hint["version"].is_number_integer();
  for (const std::string& after : {has_hint ? padded(hint["version"]) : "", std::string()}) {
    std::int64_t last = -1;
    for (const ConfinedFolder::Entry& entry : files_in(log_folder, after))
      last = std::max(last, commit_named(entry.name).value_or(-1));
    if (last >= 0 || after.empty()) return last;
  }
  return -1;
}

DeltaLog::Listing DeltaLog::list() const {
  Listing listing;
  std::optional<std::int64_t> first_checkpoint;
  Millis time = 0;
  for (const ConfinedFolder::Entry& entry : files_in(log_folder, "")) {
    if (const auto version = commit_named(entry.name))
      listing.times[*version] = time = std::max(time + 1, entry.modified_time);
    if (!first_checkpoint) first_checkpoint = version_in(entry.name, ".checkpoint.");
  }
  if (listing.times.empty())
    throw Error("DELTA_PATH_DOES_NOT_EXIST", fmt::format("The Delta table at {} is gone.", folder_.shown()));
  if (!listing.times.contains(0))
    listing.first_readable = std::max(first_checkpoint.value_or(0), listing.times.begin()->first);
  return listing;
}

std::uint64_t DeltaLog::fingerprint(std::int64_t version) const {
  const std::string head = head_of(padded(version) + ".json");
  return head.empty() ? 0 : stable_hash(head);
}

DeltaVersionPtr DeltaLog::read(std::int64_t version) const {
  const std::uint64_t mark = fingerprint(version);
  if (DeltaVersionPtr known = recent_versions().find(identity(), version, mark)) return known;
  Json found = call("definition", version);
  return recent_versions().keep(identity(), version, mark, std::move(found["metadata"]), std::move(found["protocol"]));
}

void DeltaLog::remember(std::int64_t version, Json metadata, Json protocol) const {
  recent_versions().keep(identity(), version, fingerprint(version), std::move(metadata), std::move(protocol));
}

const std::vector<LogFile>& DeltaLog::files(const DeltaVersion& version) const {
  const std::scoped_lock lock(version.mutex);
  if (version.files) return *version.files;
  std::vector<LogFile> files;
  for (const Json& row : call("files", version.number)) files.push_back(LogFile::of_action(row));
  std::ranges::stable_sort(files, {}, &LogFile::modified_time);
  return version.files.emplace(std::move(files));
}

std::optional<std::int64_t> DeltaLog::transaction(std::int64_t version, const std::string& application) const {
  const Json found = call("transaction", version, {{"application", application}});
  return found.is_null() ? std::nullopt : std::optional(found.get<std::int64_t>());
}

std::vector<std::int64_t> DeltaLog::deleted_rows(const Json& vector) const {
  if (vector.is_null()) return {};
  vector_file(vector);
  return call("deleted_rows", 0, {{"vector", vector}}).get<std::vector<std::int64_t>>();
}

std::optional<fs::path> DeltaLog::vector_file(const Json& vector) const {
  if (vector.is_null() || vector.at("storageType") == "i") return std::nullopt;
  if (vector["storageType"] == "p") return LogFile{"/"}.relative_path();
  return LogFile{call("vector_path", 0, {{"vector", vector}}).get<std::string>().substr(1)}.relative_path();
}

bool DeltaLog::commit(std::int64_t version, const Json& actions) const {
  return call("commit", version, {{"actions", actions}});
}

void DeltaLog::checkpoint(std::int64_t version, std::optional<Millis> expired_before) const {
  call("checkpoint", version, {{"expired_before", expired_before ? Json(*expired_before) : Json()}});
}

Json DeltaLog::call(const char* verb, std::int64_t version, Json request) const {
  request.update({{"verb", verb}, {"version", version}});
  std::atomic<bool> is_ours = false;
  try {
    return call_lake(request, [&](const Json& wanted, std::string_view bytes) {
      try {
        return serve(wanted, bytes);
      } catch (const Error& error) {
        if (!is_missing(error) && error.problem().code != "PATH_ALREADY_EXISTS") is_ours = true;
        throw;
      }
    });
  } catch (const Error& error) {
    const Problem& problem = error.problem();
    if (is_ours || problem.code == "INSTALLATION_DAMAGED") throw;
    const bool is_refusal = problem.message.find("nsupported") != std::string::npos;
    throw Error(is_refusal ? "DELTA_UNSUPPORTED_FEATURES_FOR_READ" : "DELTA_STATE_RECOVER_ERROR",
                fmt::format("The Delta log of {} cannot be used: {}", folder_.shown(),
                            printable(first_characters(line_at(problem.message, 1), 500))));
  }
}

std::string DeltaLog::serve(const Json& request, std::string_view bytes) const {
  const ConfinedFolder& files = folder_.folder;
  const fs::path inner = ConfinedFolder::parse(request.at("path").get<std::string>());
  const fs::path path = folder_.path / inner;
  const auto described = [](const ConfinedFolder::Entry& entry) {
    return Json{{"name", entry.name}, {"size", entry.size}, {"time", entry.modified_time}};
  };
  const std::string verb = request.at("verb");
  if (verb == "list")
    return to_text(Json(sql::mapped(files_in(inner, request.at("after").get<std::string>()), described)));
  if (verb == "find") {
    const auto entry = files.find(path);
    if (!entry || entry->is_folder) throw files.missing(path);
    return to_text(described(*entry));
  }
  if (verb == "read") {
    const std::int64_t start = request.at("start");
    std::string part(request.at("end").get<std::int64_t>() - start, '\0');
    read_at(files.open(path).descriptor, start, part);
    return part;
  }
  // Spark keeps a checksum beside a local file, and would take the new one for damaged.
  const fs::path checksum = path.parent_path() / ("." + path.filename().native() + ".crc");
  const bool replaces = verb == "remove" || request.at("overwrite");
  if (replaces && files.store() == nullptr && files.find(checksum)) files.remove(checksum, false);
  verb == "remove" ? files.remove(path, false) : files.write(path, bytes, replaces);
  return "";
}

}  // namespace rowcall::warehouse
