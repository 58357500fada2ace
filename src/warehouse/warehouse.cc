#include "warehouse/warehouse.h"

#include "warehouse/embedded_session.h"
#include "warehouse/folder.h"

namespace rowcall::warehouse {

Warehouse::Warehouse(const fs::path& folder, std::vector<ProvidedTable> provided)
    : storage_(std::make_unique<Storage>(folder, std::move(provided))) {}

Warehouse::~Warehouse() = default;

std::unique_ptr<Session> Warehouse::connect(SessionOptions options) {
  return make_session(*storage_, std::move(options));
}

std::vector<sql::ObjectPtr> Warehouse::objects(const sql::Path& under) {
  return Storage::Lease(*storage_)->directory.list(under);
}

std::size_t Warehouse::receipt_key_count() const { return storage_->receipts.key_count(); }

std::vector<std::string> Warehouse::receipt_keys() const { return storage_->receipts.keys(); }

void Warehouse::forget_receipts(const std::vector<std::string>& keys) {
  const sql::Path forgetting{".", "receipts"};
  const Storage::Lease lease(*storage_);
  const Locks::Held held(storage_->locks, {{all_data, sql::Access::append}, {forgetting, sql::Access::exclusive}}, {});
  storage_->receipts.forget(lease->database, keys);
}

void Warehouse::copy_to(const fs::path& folder, const std::function<void()>& meanwhile) {
  const Storage::Lease lease(*storage_);
  const Locks::Held held(storage_->locks, {{all_data, sql::Access::read}}, {});
  meanwhile();
  copy_folder(storage_->folder, folder);
}

}  // namespace rowcall::warehouse
