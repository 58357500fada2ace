#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/json.h"
#include "base/locations.h"

namespace rowcall::warehouse {

// A file of rows, as an action names it.
struct LogFile {
  static LogFile of_action(const Json& action);

  // Inside the table's folder. Throws Error if it is not.
  fs::path relative_path() const;
  // The members that every action on a file has.
  Json action() const;

  std::string path;  // As a URI.
  std::int64_t size = 0;
  Millis modified_time = 0;
  Json partition_values = Json::object();
  std::string statistics;
  Json deletion_vector;
};

// What the log says as of one commit.
struct DeltaVersion {
  std::int64_t number = 0;
  std::uint64_t fingerprint = 0;  // Tells it from the same number in a folder that was made again.
  Json metadata;
  Json protocol;

  // Read on their first use.
  mutable std::mutex mutex;
  mutable std::optional<std::vector<LogFile>> files;
};
using DeltaVersionPtr = std::shared_ptr<const DeltaVersion>;

// A table property. Empty if there is none.
std::string setting(const Json& metadata, std::string_view key);
bool is_set(const Json& metadata, std::string_view key);

// The log of a folder, through src/lake. Its methods throw Error.
class DeltaLog {
 public:
  struct Listing {
    std::map<std::int64_t, Millis> times;  // Of the commits, each later than the one before.
    std::int64_t first_readable = 0;
  };

  explicit DeltaLog(Location folder) : folder_(std::move(folder)) {}

  const Location& folder() const { return folder_; }
  // The same for all addresses of the folder.
  std::string identity() const;

  // Negative if there is none.
  std::int64_t latest() const;
  Listing list() const;
  // 0 if there is no such commit.
  std::uint64_t fingerprint(std::int64_t version) const;
  DeltaVersionPtr read(std::int64_t version) const;
  // The oldest first.
  const std::vector<LogFile>& files(const DeltaVersion& version) const;
  // Null if there is no such commit.
  Json actions(std::int64_t version) const { return call("actions", version); }
  std::optional<std::int64_t> transaction(std::int64_t version, const std::string& application) const;
  // In order.
  std::vector<std::int64_t> deleted_rows(const Json& vector) const;
  // Nothing if the log itself holds it.
  std::optional<fs::path> vector_file(const Json& vector) const;

  // Gives false if the version is taken.
  bool commit(std::int64_t version, const Json& actions) const;
  // Spares the next statement from reading back what was just committed.
  void remember(std::int64_t version, Json metadata, Json protocol) const;
  // Also removes the entries from before that time which it makes needless.
  void checkpoint(std::int64_t version, std::optional<Millis> expired_before) const;

 private:
  Json call(const char* verb, std::int64_t version, Json request = Json::object()) const;
  std::string serve(const Json& request, std::string_view bytes) const;
  std::vector<ConfinedFolder::Entry> files_in(const fs::path& path, std::string_view after) const;
  // Empty if there is no such file.
  std::string head_of(const std::string& name) const;

  Location folder_;
};

// The first action of that kind, or null.
Json find_action(const Json& actions, const char* kind);

}  // namespace rowcall::warehouse
