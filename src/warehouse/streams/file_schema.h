#pragma once

#include "warehouse/files/file_table.h"
#include "warehouse/streams/checkpoint_files.h"
#include "warehouse/streams/file_options.h"

namespace rowcall::warehouse {

// The columns of a stream of files. Auto Loader keeps those that it infers, a file for each version. Every call throws
// Error.
class FileSchema {
 public:
  FileSchema(const StreamContext& context, const FileStreamOptions& options);

  // These files as a table with those columns.
  sql::ObjectPtr table(const StreamContext& context, std::vector<DataFile> files, bool keeps_bad_records = true) const;
  // Throws Error if they have new columns and the mode says to stop. Those may be in the next version by then.
  void check_fits(const StreamContext& context, const std::vector<DataFile>& files) const;

 private:
  FileColumns inferred(const StreamContext& context, std::vector<DataFile> files) const;
  FileColumns sampled(const StreamContext& context) const;
  bool read_latest(const StreamContext& context);
  bool write(const StreamContext& context, std::int64_t version, const FileColumns& columns) const;

  const FileStreamOptions& options_;
  std::optional<CheckpointFiles> location_;
  std::int64_t version_ = 0;
  FileColumns columns_;
};

// In SQL, the format may be left to the files' names.
FileStreamOptions stream_options(const StreamContext& context, const sql::FileRequest& request);
// Those that the source has now, less what `skips` chooses.
std::vector<DataFile> list_source(const StreamContext& context, const FileStreamOptions& options,
                                  FileOptions::Skips skips = {});
// Leaves out those that are still being written, with a note.
void keep_complete(const StreamContext& context, const FileStreamOptions& options, std::vector<DataFile>& files);

// The next start has the new columns.
struct SchemaHasGrown : Error {
  explicit SchemaHasGrown(Problem problem) : Error(std::move(problem)) {}
};

}  // namespace rowcall::warehouse
