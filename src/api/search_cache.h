#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "service/views/iteration_search.h"

namespace rowcall::api {

// The last few searches, so that scrolling through one reads the loop only once for as long as it stays the same.
class SearchCache {
 public:
  using Found = std::shared_ptr<const std::vector<store::Index>>;

  Found search(store::Store& store, const store::TaskRecord& loop, const service::IterationQuery& query);

 private:
  struct Entry {
    store::Id task_id;
    engine::TaskState state;
    service::IterationQuery query;
    Found found;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace rowcall::api
