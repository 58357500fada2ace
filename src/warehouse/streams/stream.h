#pragma once

#include "warehouse/journal/own_files.h"
#include "warehouse/streams/sink.h"
#include "warehouse/streams/source.h"
#include "warehouse/streams/users.h"

namespace rowcall::warehouse {

struct StreamDefinition {
  enum class Trigger { available_now, once, repeating };

  std::string name;        // In its session.
  sql::ObjectPtr query;    // A view.
  std::string checkpoint;  // A path. Without one, the warehouse keeps the checkpoint under `key`.
  std::string key;
  bool is_temporary = false;
  Sink sink;
  std::optional<bool> is_complete;  // Otherwise it is if the query has aggregates.
  bool updates = false;
  Trigger trigger = Trigger::available_now;
};

// A stream's sources, checkpoint and state. Its caller writes each batch to the sink, and then ends it. Every call
// throws Error.
class Stream {
 public:
  struct SourceProgress {
    std::string description;
    std::int64_t rows = 0;
    std::optional<std::int64_t> files;
    SourceFeed::Backlog backlog;
    Json start, end;
  };
  struct Progress {
    std::int64_t batch;
    bool has_run = false;  // Otherwise there was nothing new, and the number is the next batch's.
    std::vector<SourceProgress> sources;
  };
  using AddReceipt = std::function<void(Connection&)>;

  Stream(StreamDefinition definition, const sql::SessionState& state)
      : definition_(std::move(definition)), state_(state) {}

  const StreamDefinition& definition() const { return definition_; }
  const std::string& id() const { return checkpoint_->id(); }
  bool is_complete() const { return is_complete_; }
  // The folders that it reads and writes, once it has started.
  FileUse files_used(const StreamContext& context) const;

  // Takes the checkpoint. If an earlier start of the same stream in this session has it, gives that one's name instead.
  std::optional<std::string> start(const StreamContext& context);
  // Whether `next` would run a batch or fail.
  bool has_news(const StreamContext& context);
  // The batch that has not ended, or else a new one.
  Progress next(const StreamContext& context);
  // What `next` gave, perhaps in a replay. -1 once that batch has ended.
  void note_open(std::int64_t number) { open_ = number; }
  sql::StreamBatch batch(const StreamContext& context, std::int64_t number);
  void end_batch(const StreamContext& context, std::int64_t number, const AddReceipt& add_receipt);
  // Lets go of the checkpoint. Gives whether it has committed the receipt.
  bool stop(const StreamContext& context, const AddReceipt& add_receipt);

 private:
  sql::StreamBatch outline() const;
  sql::StreamShape analyse(const StreamContext& context) const;
  void open_sources(const StreamContext& context);
  void open_checkpoint(const StreamContext& context, CheckpointFiles files);
  void check_is_ours(const StreamContext& context) const;
  void check_is_open() const;
  void look(const StreamContext& context);
  bool has_backlog() const;
  std::vector<std::int64_t> count_tables(const StreamContext& context, sql::StreamBatch batch) const;
  Progress progress_of(std::int64_t number, const std::vector<SourcePart>* parts) const;

  const StreamDefinition definition_;
  const sql::SessionState& state_;
  sql::StreamShape shape_;
  bool is_complete_ = false;
  std::optional<Checkpoint> checkpoint_;
  std::vector<std::unique_ptr<SourceFeed>> sources_;  // They refer to the checkpoint's records.
  CheckpointUsers::Claim claim_;
  std::int64_t open_ = -1;
  bool has_looked_ = false;
  bool has_run_ = false;
};

}  // namespace rowcall::warehouse
