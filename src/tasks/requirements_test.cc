#include "tasks/requirements.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace rowcall::tasks {
namespace {

using testing::ElementsAre;

TEST(Requirements, TheDigestFollowsContentThroughIncludedFiles) {
  const ScratchFolder scratch;
  const fs::path& root = scratch.path();
  write_file(root / "requirements.txt", "-r more.txt\n");
  write_file(root / "more.txt", "-r requirements.txt\n./a-1-py3-none-any.whl\n");
  const auto digest_with = [&](const char* wheel, const char* salt) {
    write_file(root / "a-1-py3-none-any.whl", wheel);
    return resolve_requirements({"-r " + (root / "requirements.txt").string()}, root, salt).digest;
  };
  EXPECT_EQ(digest_with("one", "3.12"), digest_with("one", "3.12"));
  EXPECT_NE(digest_with("one", "3.12"), digest_with("two", "3.12"));
  EXPECT_NE(digest_with("one", "3.12"), digest_with("one", "3.13"));
}

TEST(Requirements, AGlobTakesTheNewestWheelOfEachPackage) {
  const ScratchFolder scratch;
  const fs::path dist = scratch.path() / "[old] 日本/dist";
  for (const char* name : {"a-1-any.whl", "a-2-any.whl", "b-1-any.whl"}) write_file(dist / name, "");
  fs::last_write_time(dist / "a-2-any.whl", fs::last_write_time(dist / "a-1-any.whl") - std::chrono::hours(1));
  const Requirements requirements = resolve_requirements({dist / "*.whl", "pandas>=2"}, dist, "");
  EXPECT_THAT(requirements.arguments, ElementsAre(dist / "a-1-any.whl", dist / "b-1-any.whl"));
  EXPECT_EQ(requirements.file_text, "pandas>=2\n");
  EXPECT_THROW(resolve_requirements({dist / "*.tar.gz"}, dist, ""), Error);
}

}  // namespace
}  // namespace rowcall::tasks
