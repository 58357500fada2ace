#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>

namespace rowcall::api {

// For the metrics. Routes are counted by their patterns, so that the table cannot grow.
class RequestCounts {
 public:
  using Key = std::tuple<std::string, std::string, int>;  // Method, pattern and status.
  struct Total {
    std::int64_t count = 0;
    double seconds = 0;
  };

  void add(const Key& key, double seconds) {
    const std::scoped_lock lock(mutex_);
    Total& total = totals_[key];
    ++total.count;
    total.seconds += seconds;
  }
  std::map<Key, Total> totals() {
    const std::scoped_lock lock(mutex_);
    return totals_;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Total> totals_;
};

}  // namespace rowcall::api
