#pragma once

#include "sql/catalog.h"

// How a managed table keeps its earlier versions.
//
// Each write has a *stamp*, an even number that no other has. A row's hidden column `added` holds the stamp of its
// write. A row that is deleted or updated is first copied to a second table, with the stamp of that write as `gone`.
// An update adds one to both. The ledger `history` says which version each stamp became when it committed.
//
// A write that replaces many rows or changes the columns moves the table to new storage, and *retires* the old as it
// is. What was removed or retired *expires* in time, and is then freed.
namespace rowcall::sql {

inline std::string removed_storage(const std::string& storage) { return storage + "_removed"; }

// Held alone by whatever changes entries of the history that are already there.
inline const Path history_lock{".", "history"};

// In microseconds: for how long earlier rows are kept, and the entries of the history.
std::int64_t row_retention(const Object& table);
std::int64_t log_retention(const Object& table);
inline constexpr std::int64_t dropped_table_retention = std::int64_t{7} * 24 * 3600 * 1'000'000;

// The writes of a run, or of a part of it.
struct RunPart {
  std::int64_t run_id;
  std::optional<std::string> task_key;
  std::optional<std::int64_t> iteration;

  bool holds(const RunPart& other) const {
    return run_id == other.run_id && (!task_key || task_key == other.task_key) &&
           (!iteration || iteration == other.iteration);
  }
};

// What planning asks of any table's versions. Tables go by their id, and times are in microseconds.
class VersionReader {
 public:
  struct Span {
    std::int64_t first, last, first_time, last_time;
    std::int64_t last_expired;  // What this version removed is gone, so none before it can be read. Or -1.
  };

  struct Change {
    // To Delta, a write that `rewrites` has copied rows to new files.
    enum class Kind { none, appends, deletes, rewrites };

    std::int64_t version;
    Kind kind;
    std::int64_t stamp = 0;
  };

  virtual ~VersionReader() = default;
  // In order. Versions that are no longer known are left out.
  virtual std::vector<Change> changes_in(const std::string& id, std::int64_t first, std::int64_t last) = 0;
  virtual Span span(const std::string& id) = 0;
  // The last that was committed by then, or -1.
  virtual std::int64_t version_at(const std::string& id, std::int64_t time) = 0;
  // The highest txnVersion that the application has written.
  virtual std::optional<std::int64_t> transaction(const std::string& id, const std::string& application) = 0;
};

// And of managed tables.
class HistoryReader : public VersionReader {
 public:
  // The versions from this one on that have one definition.
  struct Epoch {
    std::int64_t version;
    ObjectPtr table;
    bool replaces_rows;  // If its storage is new, that did not begin with the old rows.
  };
  struct Dropped {
    ObjectPtr table;
    std::int64_t time;
    RunPart by;
  };
  using Stamps = std::map<std::int64_t, std::int64_t>;  // By version.

  // Those of these versions, in order.
  virtual std::vector<Epoch> epochs(const std::string& id, std::int64_t first, std::int64_t last) = 0;
  virtual std::int64_t row_count(const Object& table) = 0;
  // Whether its first version is one of theirs.
  virtual bool was_made_by(const std::string& id, const std::vector<RunPart>& parts) = 0;
  // The first later write of others that may have been meant to replace the rows which these removed.
  virtual std::optional<std::int64_t> later_overwrite(const std::string& id, const Stamps& stamps) = 0;
  // The latest first.
  virtual std::vector<Dropped> dropped() = 0;
  // By table, those that changed rows and have not been undone.
  virtual std::map<std::string, Stamps> writes_of(const std::vector<RunPart>& parts) = 0;
};

}  // namespace rowcall::sql
