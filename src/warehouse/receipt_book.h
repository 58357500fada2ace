#pragma once

#include "warehouse/journal/scripts.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// A statement changes one table, or else one object with all that is in it.
std::string target_of(const sql::Plan& plan);

// One session's receipts: a SQL task's under its key, any other task's in its journal, and otherwise none.
class ReceiptBook {
 public:
  ReceiptBook(Storage& storage, const SessionOptions& options, sql::SessionState& state)
      : storage_(storage), key_(options.receipt_key), track_(options.track), state_(state) {}

  // Where a SQL task's last receipt left it. Also restores the session's state.
  Progress resume(const Script& script);
  std::optional<Row> issue(const Progress& progress, const Remarks& remarks, const Effect& effect);
  // For a statement of several transactions, which is to run again if it is cut off.
  std::optional<Row> issue_midway(Progress progress, const Remarks& remarks, const Effect& effect);
  // Later receipts leave out what a committed one holds.
  void note_commit(Progress& progress);

 private:
  Storage& storage_;
  const std::string key_;
  Track* track_;
  sql::SessionState& state_;
  std::uint64_t script_hash_ = 0;
  std::size_t committed_ = 0;
};

// `figures` has a count for each of the plan's steps.
Effect effect_of(const sql::Plan& plan, const std::vector<std::int64_t>& figures);

}  // namespace rowcall::warehouse
