#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "service/views/run_view.h"

namespace rowcall::api {

// The last few searches, so that scrolling through one reads the loop only once for as long as it stays the same.
class SearchCache {
 public:
  using Found = std::shared_ptr<const std::vector<service::Index>>;

  Found search(const service::TaskView& loop, const service::IterationQuery& query);

 private:
  struct Entry {
    service::Id task_id;
    engine::TaskState state;
    service::IterationQuery query;
    Found found;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace rowcall::api
