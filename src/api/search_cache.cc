#include "api/search_cache.h"

namespace rowcall::api {

SearchCache::Found SearchCache::search(const service::TaskView& loop, const service::IterationQuery& query) {
  std::unique_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.task_id == loop.id && entry.state == loop.state && entry.query == query) return entry.found;
  }
  lock.unlock();
  Found found = std::make_shared<std::vector<service::Index>>(loop.search(query));
  // A retry can change a running loop's iterations and leave its counts as they were.
  if (!engine::has_ended(loop.state.progress.state)) return found;
  lock.lock();
  constexpr std::size_t entries_max = 3;
  if (entries_.size() == entries_max) entries_.pop_front();
  entries_.push_back({loop.id, loop.state, query, found});
  return found;
}

}  // namespace rowcall::api
