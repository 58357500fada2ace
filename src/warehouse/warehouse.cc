#include "warehouse/warehouse.h"

#include "warehouse/catalog_grants.h"
#include "warehouse/databases/browsing.h"
#include "warehouse/embedded_session.h"
#include "warehouse/folder.h"
#include "warehouse/journal/track.h"

namespace rowcall::warehouse {

Warehouse::Warehouse(const fs::path& folder, const std::vector<SystemTable>& provided, LocationSettings locations,
                     std::optional<std::int64_t> memory_bytes, Oversight oversight)
    : storage_(std::make_unique<Storage>(folder, provided, std::move(locations), memory_bytes, std::move(oversight))) {}

Warehouse::~Warehouse() = default;

std::unique_ptr<Session> Warehouse::connect(SessionOptions options) {
  return make_session(*storage_, std::move(options));
}

std::unique_ptr<Session> Warehouse::connect_with(std::vector<sql::Field> columns, std::vector<Row> rows) {
  sql::SessionState state;
  state.views["given"] = shared(provided_table({"given"}, listed_rows(std::move(columns), std::move(rows))));
  return make_session(*storage_, {}, std::move(state));
}

std::vector<sql::ObjectPtr> Warehouse::objects(const sql::Path& under, PrincipalId principal) {
  const auto listed = [&](const sql::Path& path) {
    const Storage::Lease lease(*storage_);
    std::vector<sql::ObjectPtr> found = lease->catalog.list(path);
    const CatalogGrants grants(lease->catalog, storage_->actor(principal));
    const auto is_hidden = [&](const sql::ObjectPtr& each) {
      return each->security || !is_visible(grants, grants.actor(), *each);
    };
    // Callers take the first for the object itself.
    if (!found.empty() && found[0]->path.size() == path.size() && is_hidden(found[0])) found.clear();
    std::erase_if(found, is_hidden);
    return found;
  };
  const std::vector<sql::ObjectPtr> catalog =
      under.empty() || under.size() > 3 ? std::vector<sql::ObjectPtr>{} : listed({under[0]});
  if (catalog.empty() || !catalog[0]->remote) return listed(under);
  return browse_foreign_catalog(*connect({.principal = principal}), catalog[0], under);
}

sql::Security Warehouse::security_of(const sql::Path& path) {
  const Storage::Lease lease(*storage_);
  return sql::security_of(CatalogGrants(lease->catalog, {}), path);
}

bool Warehouse::allows(PrincipalId principal, std::string_view privilege, const sql::Path& path) {
  const Storage::Lease lease(*storage_);
  const CatalogGrants grants(lease->catalog, storage_->actor(principal));
  return is_allowed(grants, grants.actor(), {privilege, path});
}

void Warehouse::check_file_access(PrincipalId principal, const Address& address, bool writes, Needs* needs) {
  const Storage::Lease lease(*storage_);
  CatalogGrants(lease->catalog, storage_->actor(principal)).check_files(address, writes, needs);
}

std::map<std::string, bool> Warehouse::volumes_of(PrincipalId principal) {
  const Storage::Lease lease(*storage_);
  const CatalogGrants grants(lease->catalog, storage_->actor(principal));
  std::map<std::string, bool> volumes;
  for (const sql::ObjectPtr& each : grants.descendants({})) {
    if (each->kind == sql::ObjectKind::volume && is_allowed(grants, grants.actor(), {"READ VOLUME", each->path}))
      volumes["/Volumes/" + join(public_path(*each), "/")] =
          holds(grants, grants.actor(), {"WRITE VOLUME", each->path});
  }
  return volumes;
}

std::size_t Warehouse::receipt_key_count() const { return storage_->receipts.key_count(); }

std::vector<std::string> Warehouse::receipt_keys() const { return storage_->receipts.keys(); }

void Warehouse::forget_receipts(const std::vector<std::string>& keys) {
  const sql::Path forgetting{".", "receipts"};
  const Storage::Lease lease(*storage_);
  const Locks::Held held(storage_->locks, {{all_data, sql::Access::append}, {forgetting, sql::Access::exclusive}}, {});
  storage_->receipts.forget(lease->database, keys);
}

std::vector<Written> Warehouse::written_under(const std::string& key) {
  if (!storage_->receipts.has(key)) return {};
  return Receipts::written(Storage::Lease(*storage_)->database, key);
}

std::vector<JournalPage> Warehouse::journal_pages(const std::string& key) {
  const Storage::Lease lease(*storage_);
  return storage_->receipts.has(key) ? Receipts::pages(lease->database, key) : std::vector<JournalPage>();
}

void Warehouse::commit_journal(Track& track, const std::string& target) {
  const Storage::Lease lease(*storage_);
  const Locks::Held held(storage_->locks, {{all_data, sql::Access::append}}, {});
  const std::shared_lock removing(storage_->removals);
  Receipts::commit(lease->database, storage_->receipts.issue(track.journal().key(), track.issue(), {target}));
  track.note_commit();
}

void Warehouse::watch_only(const std::set<std::string>& tables) {
  const sql::Path folding{".", "changes"};
  const Storage::Lease lease(*storage_);
  const Locks::Held held(storage_->locks, {{all_data, sql::Access::append}, {folding, sql::Access::exclusive}}, {});
  storage_->changes.watch_only(lease->database, tables);
}

std::map<std::string, TableVersion> Warehouse::table_versions(std::int64_t& log_rows) {
  return ChangeLog::versions(Storage::Lease(*storage_)->database, log_rows);
}

void Warehouse::copy_to(const fs::path& folder, const std::function<void()>& at_that_moment,
                        const std::function<void()>& meanwhile) {
  const Storage::Lease lease(*storage_);
  const Locks::Held no_checkpoint(storage_->locks, {{all_data, sql::Access::append}}, {});
  const std::unique_lock no_removals(storage_->removals);
  const std::int64_t mark = lease->database.mark_for_copy(at_that_moment);
  meanwhile();
  copy_folder(lease->database, mark, folder);
}

}  // namespace rowcall::warehouse
