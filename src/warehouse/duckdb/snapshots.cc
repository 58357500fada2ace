#include "warehouse/duckdb/snapshots.h"

#include <utility>

#include "base/optimisations.h"
#include "warehouse/duckdb/database.h"

namespace rowcall::warehouse {

Snapshots::Change::Change(Snapshots& snapshots) : snapshots_(snapshots) {
  const std::scoped_lock lock(snapshots_.mutex_);
  ++snapshots_.changes_begun_;
  for (auto& connection : std::exchange(snapshots_.idle_, {})) snapshots_.end_transaction(std::move(connection));
}

Snapshots::Change::~Change() {
  const std::scoped_lock lock(snapshots_.mutex_);
  ++snapshots_.changes_ended_;
}

Snapshots::Snapshots(Database& database) : database_(database) {}

Snapshots::~Snapshots() = default;

std::uint64_t Snapshots::mark() {
  const std::scoped_lock lock(mutex_);
  return changes_ended_;
}

bool Snapshots::is_current(std::uint64_t mark) {
  const std::scoped_lock lock(mutex_);
  return changes_begun_ == mark;
}

void Snapshots::end_transaction(std::unique_ptr<Connection> connection) try {
  connection->roll_back();
  spare_.push_back(std::move(connection));
} catch (const Error&) {
  return;  // The connection's end does the same.
}

void Snapshots::read(const std::function<bool(Connection&)>& query) {
  constexpr std::size_t kept_max = 64;
  std::unique_lock lock(mutex_);
  const std::uint64_t changes_seen = changes_ended_;
  const bool has_begun = !idle_.empty() && takes(Optimisation::snapshot_reuse);
  auto& kept = has_begun ? idle_ : spare_;
  std::unique_ptr<Connection> connection = kept.empty() ? nullptr : std::move(kept.back());
  if (connection) kept.pop_back();
  lock.unlock();
  if (!connection) connection = std::make_unique<Connection>(database_);
  if (!has_begun) connection->begin();
  // An unfinished query ends only with its connection.
  if (!query(*connection)) return;
  lock.lock();
  if (idle_.size() + spare_.size() >= kept_max) return;
  changes_begun_ == changes_seen ? idle_.push_back(std::move(connection)) : end_transaction(std::move(connection));
}

}  // namespace rowcall::warehouse
