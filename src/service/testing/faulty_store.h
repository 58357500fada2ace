#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "store/store.h"

namespace rowcall::service::testing {

// The real store, in memory, whose commits can fail on either side and whose unsynced commits can be lost.
class FaultyStore : public store::Store {
 public:
  // `fails` is asked before and after every commit.
  explicit FaultyStore(std::function<bool()> fails);

  void sync() override;
  // Goes back to the last sync.
  void cut_power();
  // Whether anything was committed, synced or lost since the last call.
  bool take_change() { return std::exchange(has_changed_, false); }
  int syncs() const { return syncs_; }
  bool is_synced() const { return is_synced_; }

 private:
  void commit() override;

  std::function<bool()> fails_;
  sqlite3* cache_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> disk_;
  int syncs_ = 0;
  bool has_changed_ = true;
  bool is_synced_ = true;
};

}  // namespace rowcall::service::testing
