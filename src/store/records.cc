#include "store/records.h"

#include "engine/graph.h"

namespace rowcall::store {

const TaskRecord& find_task(const std::vector<TaskRecord>& tasks, std::string_view key) {
  for (const TaskRecord& task : tasks) {
    if (task.key == key) return task;
  }
  std::vector<std::string> keys;
  for (const TaskRecord& task : tasks) {
    if (task.nested_key == key) return task;
    keys.push_back(task.key);
  }
  throw engine::unknown_task(key, keys);
}

}  // namespace rowcall::store
