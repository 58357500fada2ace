#pragma once

#include <map>

#include "sql/streams.h"
#include "warehouse/streams/checkpoint_files.h"

namespace rowcall::warehouse {

struct StreamFile {
  std::string url;
  std::int64_t size = 0;
  Millis modified = 0;
  std::vector<std::pair<std::string, std::string>> partitions;
};

// What a batch takes from one source.
struct SourcePart {
  std::string source;  // A table's id, or the path of files.
  std::vector<StreamFile> files;
  sql::VersionRange versions;
  bool is_table = false;
};

struct BatchRecord {
  Millis planned_at = 0;
  Millis previous_end = 0;
  std::string warehouse;  // That planned it.
  std::string sink;
  std::vector<SourcePart> parts;
};

// The log of a stream's batches.
//
//   metadata          the stream's id, and the files that it is never to read
//   offsets/N         what batch N takes, written before it runs. Older ones are joined as offsets/FIRST-LAST
//   commits/N         the last batch has ended
//
// The warehouse notes each end too. If it lacks one of a batch that it planned, it was restored from a backup or was
// cut off, and that batch runs again. Its methods throw Error.
class Checkpoint {
 public:
  using Skipped = std::vector<std::vector<StreamFile>>;  // For each source.

  explicit Checkpoint(CheckpointFiles files) : files_(std::move(files)) {}

  // Gives false if there is none yet.
  bool load(const StreamContext& context);
  void create(const StreamContext& context, Skipped skipped);

  const CheckpointFiles& files() const { return files_; }
  // What the warehouse keeps of it.
  CheckpointFiles ledger() const { return files_.folder() ? CheckpointFiles(id_) : files_; }
  const std::string& id() const { return id_; }
  const Skipped& skipped() const { return skipped_; }
  // Old ones that have no files are left out.
  const std::map<std::int64_t, BatchRecord>& batches() const { return batches_; }
  std::int64_t last_planned() const { return batches_.empty() ? -1 : batches_.rbegin()->first; }
  std::int64_t last_ended() const { return last_ended_; }
  std::optional<Millis> end_of(std::int64_t batch) const;
  // What was given with this warehouse's last end of a batch, or null.
  const Json& last_user() const { return last_user_; }
  // Whether the batch has ended once, after the backup that this warehouse was restored from.
  bool is_repeated(std::int64_t batch) const { return batch <= last_committed_; }
  bool is_from_another_home() const { return !batches_.empty() && batches_.rbegin()->second.warehouse != warehouse_; }

  const BatchRecord& add(const StreamContext& context, std::string sink, std::vector<SourcePart> parts);
  // The receipt is committed with the warehouse's note.
  void end_batch(const StreamContext& context, std::int64_t batch, Json user,
                 const std::function<void(Connection&)>& add_receipt);

 private:
  void read_batches(const StreamContext& context);
  void find_last_end(const StreamContext& context);
  void join_offsets(const StreamContext& context);
  void check_is_there() const;
  Error damaged(std::string_view cause) const;

  CheckpointFiles files_;
  std::string id_;
  std::string warehouse_;
  Skipped skipped_;
  std::map<std::int64_t, BatchRecord> batches_;
  std::int64_t last_ended_ = -1;
  Millis last_end_time_ = 0;
  std::int64_t noted_end_ = -1;
  std::int64_t last_committed_ = -1;  // In the folder, when it was loaded.
  Json last_user_;
};

}  // namespace rowcall::warehouse
