#include "base/machine.h"

#include <gtest/gtest.h>

namespace rowcall {
namespace {

TEST(ControlGroups, TheLeastLimitOnTheWayDownHolds) {
  const ScratchFolder root;
  const auto limit = [&](std::string_view membership) {
    return control_group_limit(root.path(), membership, "memory.max", "memory.limit_in_bytes");
  };
  write_file(root.path() / "system.slice/memory.max", "2000\n");
  write_file(root.path() / "system.slice/a:b.service/memory.max", "max\n");
  write_file(root.path() / "system.slice/a:b.service/inner/memory.max", "500\n");
  write_file(root.path() / "memory/memory.limit_in_bytes", "700\n");
  EXPECT_EQ(limit("0::/\n"), std::nullopt);
  EXPECT_EQ(limit("0::/system.slice/a:b.service\n"), 2000);
  EXPECT_EQ(limit("0::/system.slice/a:b.service/inner\n"), 500);
  EXPECT_EQ(limit("5:pids:/system.slice\n4:memory:/docker/1\n"), 700);
}

}  // namespace
}  // namespace rowcall
