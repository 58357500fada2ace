#pragma once

#include "warehouse/delta/log.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// A commit to a folder cannot share a transaction with the warehouse's own part of the statement. So it is noted first,
// and the next opening of the warehouse completes or withdraws what a crash left.
class CommitNote {
 public:
  // `connection` has the warehouse's part, not yet committed.
  CommitNote(const DraftNotes& notes, const DeltaLog& log, Connection& connection, const Write& write, std::string id,
             std::int64_t first_version);

  void remove() const;

  static void recover(const DraftNotes& notes, Storage::Open& open, ChangeLog& changes);

 private:
  ConfinedFolder folder_;
  std::string id_;
};

bool has_commit_id(const Json& actions, const std::string& id);
// The version that has this id, from that one on.
std::optional<std::int64_t> find_commit(const DeltaLog& log, const std::string& id, std::int64_t first_version);

}  // namespace rowcall::warehouse
