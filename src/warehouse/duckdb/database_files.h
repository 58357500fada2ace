#pragma once

#include <cstdint>

#include "base/descriptor.h"
#include "base/files.h"

namespace rowcall::warehouse {

// A DuckDB database's file and its log, as files. Every call throws Error.
//
// Closing any descriptor of the file would drop DuckDB's lock on it. So this holds the only other one, and must outlive
// the database.
class DatabaseFiles {
 public:
  explicit DatabaseFiles(const fs::path& file);

  const fs::path& path() const { return file_; }
  std::int64_t bytes() const;
  std::int64_t log_bytes() const;
  bool is_short_of_room() const;

  // Gives back what lies past the database's last block, as after a write that failed or was cut off.
  void cut_at(std::int64_t bytes) const;
  void remove_spilled() const;
  void sync() const;
  // DuckDB makes a new log after each checkpoint, and does not sync its folder.
  void sync_folder() const { sync_path(file_.parent_path()); }
  // With the first `log_bytes` of the log.
  void copy_to(const fs::path& folder, std::int64_t log_bytes) const;

 private:
  fs::path log() const { return file_.native() + ".wal"; }

  const fs::path file_;
  Descriptor descriptor_;  // None if the database is new.
};

}  // namespace rowcall::warehouse
