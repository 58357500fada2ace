#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "warehouse/catalog.h"
#include "warehouse/change_log.h"
#include "warehouse/checkpoints.h"
#include "warehouse/duckdb/kernels.h"
#include "warehouse/duckdb/parquet_engine.h"
#include "warehouse/files/draft.h"
#include "warehouse/group_commit.h"
#include "warehouse/history/history.h"
#include "warehouse/locks.h"
#include "warehouse/plan_cache.h"
#include "warehouse/receipts.h"
#include "warehouse/samples/samples.h"
#include "warehouse/warehouse.h"
#include "warehouse/write_counts.h"

namespace rowcall::warehouse {

class CheckpointUsers;
class Pools;

// What the sessions of one warehouse share.
class Storage {
 public:
  // One opening of the database.
  struct Open {
    explicit Open(Storage& storage);

    Registry& registry;
    Database database;
    Kernels kernels;
    Catalog catalog;
    Samples samples;
    PlanCache plans;
    History history;
    GroupCommit group_commit;
  };

  // Keeps the database open. If it is broken, this first waits for the other leases to end and opens it again,
  // as after a crash. The last to end does so too, and does what VACUUM has asked for. A thread holds one lease at a
  // time.
  class Lease {
   public:
    explicit Lease(Storage& storage);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Open* operator->() const { return storage_.open_.get(); }

   private:
    Storage& storage_;
    std::shared_lock<std::shared_mutex> lock_;
    int exceptions_ = std::uncaught_exceptions();
  };

  Storage(fs::path warehouse_folder, const std::vector<SystemTable>& provided, LocationSettings locations,
          std::optional<std::int64_t> memory_bytes, Oversight oversight = {});
  ~Storage();

  // Fills the sample tables that the plan reads, if this is their first use. Call it with no lock held.
  void make_samples(const Lease& lease, const sql::Plan& plan, const std::stop_token& stop);
  // Commits the write's transaction, with what it means for the history, the catalog and the volumes' folders.
  void commit(const Lease& lease, Connection& connection, const Write& write);
  // Commits the receipt, if there is one, and moves the files into place: both or neither. False if the mode
  // leaves nothing to do, and then `issue` is not called.
  bool publish(const Lease& lease, Draft& draft, const std::function<std::optional<Row>()>& issue,
               const std::stop_token& stop);
  Actor actor(PrincipalId id) const { return oversight_.team != nullptr ? oversight_.team->actor(id) : Actor{id}; }
  bool may_read_secrets(const Actor& actor, const std::string& scope) const {
    return oversight_.may_read_secrets && oversight_.may_read_secrets(actor, scope);
  }
  void audit(const std::vector<AuditEntry>& entries) const;
  // A system table with only the reader's rows. Any other table stays as it is.
  sql::ObjectPtr as_seen_by(const sql::ObjectPtr& table, const Actor& reader) const;
  Locations locations(const Project& project) const;
  const LocationSettings& location_settings() const { return locations_; }
  const DraftNotes& draft_notes() const { return draft_notes_; }

  const fs::path folder;
  ParquetEngine parquet_engine;
  const std::unique_ptr<Pools> pools;                       // Of connections to other databases.
  const std::unique_ptr<CheckpointUsers> checkpoint_users;  // Of streams.
  Registry registry;
  Locks locks;
  Receipts receipts;
  ChangeLog changes;
  WriteCounts writes;
  Checkpoints checkpoints;
  // A backup holds it alone. What frees a table's room or changes files shares it.
  std::shared_mutex removals;
  std::atomic<bool> wants_vacuum = false;

 private:
  void open();
  void vacuum();

  LocationSettings locations_;
  DraftNotes draft_notes_;
  std::optional<std::int64_t> memory_bytes_;
  Oversight oversight_;
  std::vector<SystemTable> provided_;
  std::vector<sql::ObjectPtr> built_in_;
  std::shared_mutex opening_;
  std::unique_ptr<Open> open_;
};

}  // namespace rowcall::warehouse
