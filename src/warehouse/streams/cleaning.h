#pragma once

#include "warehouse/streams/checkpoint.h"
#include "warehouse/streams/file_options.h"

// The option cleanSource, and what has become of each file. Every call throws Error.
namespace rowcall::warehouse {

// Moved files must not be found again.
void check_archive(const StreamContext& context, const FileStreamOptions& options);
// Moves or deletes the files of that source whose time has come. What fails gets a note, and is tried again later.
void clean_source(const StreamContext& context, const FileStreamOptions& options, const Checkpoint& checkpoint,
                  std::size_t source);
// The rows of cloud_files_state.
sql::ObjectPtr files_state(const StreamContext& context, const sql::FileRequest& request);

}  // namespace rowcall::warehouse
