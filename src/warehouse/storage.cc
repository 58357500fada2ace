#include "warehouse/storage.h"

#include <algorithm>
#include <functional>

#include "base/finally.h"
#include "warehouse/databases/pools.h"
#include "warehouse/delta/commit_note.h"
#include "warehouse/folder.h"
#include "warehouse/streams/users.h"
#include "warehouse/volume_folders.h"

namespace rowcall::warehouse {
namespace {

using sql::Object;
using sql::ObjectKind;

std::vector<sql::ObjectPtr> built_in_objects(const std::vector<SystemTable>& provided) {
  std::vector<Object> objects = Samples::tables();
  for (const sql::Path& schema : std::vector<sql::Path>{{"samples", "wanderbricks"}, {"system", "rowcall"}}) {
    objects.push_back({ObjectKind::catalog, {schema[0]}});
    objects.push_back({ObjectKind::schema, {schema[0], "default"}});
    objects.push_back({ObjectKind::schema, schema});
  }
  for (const SystemTable& table : provided)
    objects.push_back(provided_table({"system", "rowcall", table.name}, system_rows(table, {})));
  std::vector<sql::ObjectPtr> all;
  for (Object& object : objects) {
    object.is_read_only = true;
    all.push_back(shared(std::move(object)));
  }
  return all;
}

}  // namespace

Storage::Open::Open(Storage& storage)
    : registry(storage.registry),
      database(prepare_folder(storage.folder), storage.memory_bytes_),
      kernels(database, registry),
      catalog(database, storage.built_in_),
      history(database, storage.changes),
      group_commit(database, history) {
  registry.register_in(database);
}

Storage::Lease::Lease(Storage& storage) : storage_(storage), lock_(storage.opening_) {
  const auto is_usable = [&] { return storage.open_ && !storage.open_->database.is_broken(); };
  while (!is_usable()) {
    lock_.unlock();
    if (const std::unique_lock alone(storage.opening_); !is_usable()) storage.open();
    lock_.lock();
  }
}

Storage::Lease::~Lease() {
  if (std::uncaught_exceptions() > exceptions_) storage_.open_->database.check_health();
  if (!storage_.open_->database.is_broken() && !storage_.wants_vacuum) return;
  // Not left to the next lease, since the run store may be waiting for the room that this frees.
  lock_.unlock();
  try {
    const std::unique_lock alone(storage_.opening_, std::try_to_lock);
    if (!alone || !storage_.open_) return;
    if (storage_.open_->database.is_broken()) storage_.open();
    if (storage_.wants_vacuum.exchange(false)) storage_.vacuum();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next lease tries again, and reports it.
  }
}

Storage::Storage(fs::path warehouse_folder, const std::vector<SystemTable>& provided, LocationSettings locations,
                 std::optional<std::int64_t> memory_bytes, Oversight oversight)
    : folder(std::move(warehouse_folder)),
      pools(std::make_unique<Pools>()),
      checkpoint_users(std::make_unique<CheckpointUsers>()),
      locations_(std::move(locations)),
      memory_bytes_(memory_bytes),
      oversight_(std::move(oversight)),
      provided_(provided),
      built_in_(built_in_objects(provided)) {
  if (locations_.volumes_folder.empty()) locations_ = LocationSettings::in(folder.parent_path());
  draft_notes_ = {folder / "drafts", locations_.volumes_folder, locations_.dbfs_folder, locations_};
  open();
}

Storage::~Storage() = default;

void Storage::open() {
  open_.reset();
  auto opened = std::make_unique<Open>(*this);
  receipts.load(opened->database);
  changes.load(opened->database);
  recover_volume_folders(locations_.volumes_folder, opened->catalog);
  Draft::recover(draft_notes_, std::bind_front(Receipts::has_draft, std::ref(opened->database)),
                 std::bind_front(Receipts::withdraw_draft, std::ref(opened->database)),
                 std::bind_front(Receipts::doubt_draft, std::ref(opened->database)));
  CommitNote::recover(draft_notes_, *opened, changes);
  list_external_volumes(locations_, opened->catalog);
  open_ = std::move(opened);
}

void Storage::vacuum() {
  const Finally tidying([&] { remove_draft_database(folder); });
  try {
    if (!open_->database.copy_if_sparse(draft_database(folder))) return;
  } catch (const Error&) {
    return open();  // As for want of room for the copy, which DuckDB must let go of.
  }
  open_.reset();
  adopt_draft_database(folder);
  open();
}

void Storage::make_samples(const Lease& lease, const sql::Plan& plan, const std::stop_token& stop) {
  if (!lease->samples.are_missing(plan.uses)) return;
  const sql::Path making{".", "samples"};
  const Locks::Held held(locks, {{all_data, sql::Access::append}, {making, sql::Access::exclusive}}, stop);
  lease->samples.make(lease->database, registry, plan.uses, stop);
}

void Storage::commit(const Lease& lease, Connection& connection, const Write& write) {
  const sql::Plan& plan = write.plan;
  std::shared_lock removing(removals, std::defer_lock);
  if (!plan.dropped_volumes.empty()) removing.lock();
  // If the database is broken, only opening it again will tell whether the commit took effect.
  const Finally settling([&] {
    if (!lease->database.is_broken()) settle_volume_folders(locations_.volumes_folder, plan, lease->catalog);
  });
  prepare_volume_folders(locations_.volumes_folder, plan);
  lease->history.commit(connection, std::array{&write}, [&] { lease->catalog.commit(connection, plan); });
  const auto is_external_volume = [](const sql::ObjectPtr& each) {
    return each->kind == ObjectKind::volume && !each->location.empty();
  };
  if (std::ranges::any_of(plan.saved, is_external_volume) ||
      std::ranges::any_of(plan.dropped_volumes, is_external_volume))
    list_external_volumes(locations_, lease->catalog);
}

bool Storage::publish(const Lease& lease, Draft& draft, const std::function<std::optional<Row>()>& issue,
                      const std::stop_token& stop) {
  const Locks::Held held(locks, {{all_data, sql::Access::append}, {{"/", draft.shown()}, sql::Access::exclusive}},
                         stop);
  if (!draft.may_publish()) return false;
  const std::shared_lock removing(removals);
  const std::optional<Row> receipt = issue();
  draft.decide(receipt.has_value());
  const Finally settling([&] {
    if (receipt && lease->database.is_broken()) draft.leave();
  });
  if (receipt) Receipts::commit(lease->database, *receipt);
  try {
    draft.publish();
  } catch (const std::exception&) {
    if (receipt) Receipts::withdraw_draft(lease->database, draft.id());
    throw;
  }
  return true;
}

void Storage::audit(const std::vector<AuditEntry>& entries) const {
  if (oversight_.audit && !entries.empty()) oversight_.audit(entries);
}

sql::ObjectPtr Storage::as_seen_by(const sql::ObjectPtr& table, const Actor& reader) const {
  const auto found = std::ranges::find(provided_, table->path.back(), &SystemTable::name);
  if (table->path[0] != "system" || found == provided_.end()) return table;
  Object seen = *table;
  seen.provider = system_rows(*found, reader);
  return shared(std::move(seen));
}

Locations Storage::locations(const Project& project) const { return {locations_, project}; }

}  // namespace rowcall::warehouse
