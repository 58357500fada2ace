#include "tasks/path_map.h"

#include <gtest/gtest.h>

namespace rowcall::tasks {
namespace {

TEST(PathMap, AVolumesNameIgnoresCaseHoweverThePathIsSpelled) {
  const ScratchFolder scratch;
  Facilities facilities;
  facilities.locations.volumes_folder = fs::canonical(scratch.path());
  const Attempt attempt{.task = std::make_shared<model::Task>()};
  Outcome outcome;
  const WarehouseSource no_warehouse;
  const Secrets secrets(scratch.path() / "secrets");
  const std::stop_token never;
  Context context(attempt, outcome, no_warehouse, secrets, never);
  const PathMap paths(facilities, context);
  for (const std::string start : {"/", "dbfs:/", "file:///", "/./"})
    EXPECT_EQ(paths.local(start + "Volumes/Main/S/V/A.whl"), facilities.locations.volumes_folder / "main/s/v/A.whl")
        << start;
}

}  // namespace
}  // namespace rowcall::tasks
