#include "warehouse/files/draft.h"

#include <set>

#include <gmock/gmock.h>

namespace rowcall::warehouse {
namespace {

using Mode = Draft::Mode;
using testing::ElementsAre;

class Drafts : public testing::TestWithParam<Mode> {
 protected:
  Drafts() {
    for (const char* partition : {"p=1", "p=2"}) write_file(notes.volumes_folder / "out" / partition / "old", "old");
  }

  // Leaves it as a crash would, after `work`.
  void crash_after(const std::function<void(Draft&)>& work) {
    Draft draft(notes, {{notes.volumes_folder, "/Volumes"}, "out"}, GetParam(), true, ".txt");
    draft.begin();
    for (const char* partition : {"p=1", "p=2"}) write_file(draft.add_partition(partition), "new");
    work(draft);
    draft.leave();
  }

  // Of all files, hidden or not.
  std::multiset<std::string> contents_after_recovery(bool has_receipt) {
    Draft::recover(notes, [&](const auto&) { return has_receipt; }, [](const auto&) { ADD_FAILURE(); });
    EXPECT_TRUE(fs::is_empty(notes.folder));
    std::multiset<std::string> contents;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(notes.volumes_folder)) {
      if (entry.is_regular_file() && entry.file_size() > 0) contents.insert(read_bytes(entry));
    }
    return contents;
  }

  static std::multiset<std::string> published() {
    if (GetParam() == Mode::append) return {"new", "new", "old", "old"};
    return {"new", "new"};
  }

  ScratchFolder scratch;
  DraftNotes notes{scratch.path() / "drafts", scratch.path() / "volumes"};
};

TEST_P(Drafts, OneThatWasNotDecidedIsRemoved) {
  crash_after([](Draft&) {});
  EXPECT_THAT(contents_after_recovery(true), ElementsAre("old", "old"));
}

TEST_P(Drafts, ItsReceiptDecides) {
  crash_after([](Draft& draft) { draft.decide(true); });
  EXPECT_THAT(contents_after_recovery(false), ElementsAre("old", "old"));
  crash_after([](Draft& draft) { draft.decide(true); });
  EXPECT_EQ(contents_after_recovery(true), published());
}

TEST_P(Drafts, PublishingAgainChangesNothing) {
  crash_after([](Draft& draft) {
    draft.decide(false);
    draft.publish();
  });
  EXPECT_EQ(contents_after_recovery(false), published());
}

INSTANTIATE_TEST_SUITE_P(Each, Drafts, testing::Values(Mode::append, Mode::overwrite, Mode::overwrite_partitions));

}  // namespace
}  // namespace rowcall::warehouse
