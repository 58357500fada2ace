#pragma once

#include "warehouse/streams/checkpoint.h"

namespace rowcall::warehouse {

// One source of a running stream. Its *backlog* is what it has found, and no batch has taken. Every call throws Error.
class SourceFeed {
 public:
  struct Backlog {
    bool is_empty = true;
    std::int64_t files = 0;
    std::int64_t bytes = 0;
  };

  virtual ~SourceFeed() = default;

  // For the log, and for the user.
  virtual std::string name() const = 0;
  virtual std::string shown() const = 0;
  virtual std::string description() const = 0;  // As Spark's progress has it.
  // Whether it can go on from the batches of a source with another name.
  virtual bool may_move() const { return false; }

  // At a stream's very first start.
  virtual std::vector<StreamFile> files_to_skip(const StreamContext& /*context*/) { return {}; }
  // With all that the checkpoint has of this source, in order. The arguments outlive it.
  virtual void note_skipped(const std::vector<StreamFile>& /*files*/) {}
  virtual void note_taken(const SourcePart& part) = 0;

  // `now` is the source as planning has just found it.
  virtual void look(const StreamContext& context, const sql::StreamSource& now) = 0;
  virtual Backlog backlog() const = 0;
  virtual SourcePart take(const StreamContext& context, bool takes_all) = 0;
  // Before each run of a batch, also of one that comes again.
  virtual void check(const StreamContext& /*context*/, const SourcePart& /*part*/) {}
  virtual sql::StreamBatch::Part rows(const StreamContext& context, const SourcePart& part) = 0;
  // Nothing if a query must count them.
  virtual std::optional<std::int64_t> count(const StreamContext& /*context*/, const SourcePart& /*part*/) {
    return std::nullopt;
  }
  virtual void clean(const StreamContext& /*context*/, const Checkpoint& /*checkpoint*/, std::size_t /*index*/) {}
};

std::unique_ptr<SourceFeed> table_source(const sql::StreamSource& source);
std::unique_ptr<SourceFeed> file_source(const StreamContext& context, const sql::StreamSource& source);

}  // namespace rowcall::warehouse
