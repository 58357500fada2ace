#include "warehouse/locks.h"

#include <algorithm>

#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {

using sql::Access;

Locks::Held::Held(Locks& locks, sql::Uses uses, const std::stop_token& stop, std::optional<Millis> patience_ms,
                  bool grouped)
    : locks_(locks), uses_(std::move(uses)), is_grouped_(grouped) {
  std::unique_lock lock(locks.mutex_);
  for (const Held* earlier : locks.queue_) blockers_ += conflicts_with(*earlier) ? 1 : 0;
  place_ = locks.queue_.insert(locks.queue_.end(), this);
  had_to_wait_ = blockers_ > 0;
  const auto is_free = [&] { return blockers_ == 0; };
  if (patience_ms ? unblocked_.wait_for(lock, stop, std::chrono::milliseconds(*patience_ms), is_free)
                  : unblocked_.wait(lock, stop, is_free))
    return;
  leave();
  throw canceled();
}

Locks::Held::~Held() {
  const std::scoped_lock lock(locks_.mutex_);
  leave();
}

bool Locks::Held::covers(const sql::Uses& uses) const {
  return std::ranges::all_of(uses, [&](const auto& use) {
    const auto held = uses_.find(use.first);
    return held != uses_.end() && (held->second == use.second || held->second == Access::exclusive);
  });
}

bool Locks::Held::conflicts_with(const Held& other) const {
  return !(is_grouped_ && other.is_grouped_) && conflicts_with(other.uses_);
}

bool Locks::Held::conflicts_with(const sql::Uses& uses) const {
  return std::ranges::any_of(uses_, [&](const auto& use) {
    const auto theirs = uses.find(use.first);
    return theirs != uses.end() && (theirs->second != use.second || use.second == Access::exclusive);
  });
}

bool Locks::Held::try_to_add(const sql::Uses& uses) {
  const std::scoped_lock lock(locks_.mutex_);
  if (std::ranges::any_of(locks_.queue_,
                          [&](const Held* other) { return other != this && other->conflicts_with(uses); }))
    return false;
  for (const auto& [path, access] : uses) uses_[path] = access;
  return true;
}

void Locks::Held::leave() {
  for (auto later = locks_.queue_.erase(place_); later != locks_.queue_.end(); ++later) {
    Held& waiter = **later;
    if (waiter.blockers_ == 0 || !conflicts_with(waiter)) continue;
    if (--waiter.blockers_ == 0) waiter.unblocked_.notify_one();
  }
}

}  // namespace rowcall::warehouse
