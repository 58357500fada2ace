#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "sql/plan/plan.h"

namespace rowcall::warehouse {

// Numbers this process's writes, so that a cache can tell whether an object has changed since it was filled.
class WriteCounts {
 public:
  // After the commit.
  void add(const sql::Plan& plan) {
    const std::scoped_lock lock(mutex_);
    ++total_;
    for (const auto& [path, access] : plan.uses) {
      if (access != sql::Access::read) last_writes_[path] = total_;
    }
    for (const sql::Path& path : plan.dropped) last_writes_[path] = total_;
  }

  std::uint64_t total() {
    const std::scoped_lock lock(mutex_);
    return total_;
  }

  bool has_changed(const sql::Path& path, std::uint64_t since) {
    const std::scoped_lock lock(mutex_);
    const auto found = last_writes_.find(path);
    return found != last_writes_.end() && found->second > since;
  }

 private:
  std::mutex mutex_;
  std::uint64_t total_ = 0;
  std::map<sql::Path, std::uint64_t> last_writes_;
};

}  // namespace rowcall::warehouse
