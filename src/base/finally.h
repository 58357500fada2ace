#pragma once

#include <utility>

namespace rowcall {

// Calls `work` on leaving the scope, however that happens.
template <typename Work>
class Finally {
 public:
  explicit Finally(Work work) : work_(std::move(work)) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { work_(); }

 private:
  Work work_;
};

}  // namespace rowcall
