#pragma once

#include "warehouse/streams/checkpoint.h"

namespace rowcall::warehouse {

// Where a stream's batches go. A table or a folder takes each number once, so it must be in step with the checkpoint.
struct Sink {
  bool knows_batches() const { return !table.empty() || !folder.empty(); }
  // Before a start's first new batch. Throws Error if the sink would pass over that, and notes if it lacks old ones.
  void check_is_in_step(const StreamContext& context, const sql::SessionState& state, const Checkpoint& checkpoint,
                        bool has_news) const;

  std::string shown;  // For the user, and to tell one stream from another.
  sql::Path table;    // Perhaps `delta` and a path.
  std::string folder;
};

}  // namespace rowcall::warehouse
