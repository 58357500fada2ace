#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <optional>

#include "base/machine.h"

namespace rowcall::warehouse {

// Runs tasks on several threads, and gives their results and their errors in order. DuckDB could read a table's parts
// side by side itself, but would then lose the order of the rows.
template <typename Result>
class ReadAhead {
 public:
  using Task = std::function<Result()>;

  // `next` gives null at the end.
  explicit ReadAhead(std::function<Task()> next) : next_(std::move(next)) {}

  std::optional<Result> take() {
    static const std::size_t most = std::min<std::size_t>({16, std::thread::hardware_concurrency(),
                                                           static_cast<std::size_t>(affordable_threads())}) +
                                    1;
    while (next_ && running_.size() < most) {
      try {
        Task task = next_();
        if (!task) next_ = nullptr;
        // An only task needs no thread, and neither does one that can get none.
        const auto policy = running_.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
        if (task)
          running_.push_back(
              std::async(policy, [held = std::make_shared<Task>(std::move(task))] { return (*held)(); }));
      } catch (...) {
        running_.push_back(std::async(std::launch::deferred, [failure = std::current_exception()]() -> Result {
          std::rethrow_exception(failure);
        }));
        next_ = nullptr;
      }
    }
    if (running_.empty()) return std::nullopt;
    std::future<Result> first = std::move(running_.front());
    running_.pop_front();
    return first.get();
  }

 private:
  std::function<Task()> next_;
  std::deque<std::future<Result>> running_;
};

}  // namespace rowcall::warehouse
