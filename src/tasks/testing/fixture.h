#pragma once

#include <mutex>

#include <gmock/gmock.h>

#include "tasks/runners.h"

namespace rowcall::tasks {

// Real runners on a real warehouse, in a scratch folder.
class RunnersFixture : public testing::Test {
 protected:
  Attempt attempt(decltype(model::Task::action) action, TextMap named = {}) const;
  // A notebook with these cells, whose first begins on line 2.
  Attempt notebook(const std::vector<std::string>& cells, TextMap named = {}) const;
  Outcome run(const Attempt& attempt, const std::stop_token& stop = {}) { return runners->run(attempt, stop); }
  // What one cell prints. It must succeed.
  std::string printed_by(const std::string& cell);

  ScratchFolder scratch;
  std::shared_ptr<Caller> caller = std::make_shared<Caller>(scratch.path(), TextMap{{"PATH", "/usr/bin:/bin"}});
  std::once_flag opening;
  std::optional<warehouse::Warehouse> opened;
  std::optional<Runners> runners{std::in_place, scratch.path() / "cache", scratch.path() / "secrets",
                                 [this]() -> warehouse::Warehouse& {
                                   std::call_once(opening, [this] { opened.emplace(scratch.path() / "warehouse"); });
                                   return *opened;
                                 }};
};

std::string printed(const Outcome& outcome);
// "[CODE] message", or nothing after a success.
std::string failure(const Outcome& outcome);
// The rows of the last table shown.
std::vector<std::string> rows(const Outcome& outcome);

}  // namespace rowcall::tasks
