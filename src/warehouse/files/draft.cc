#include "warehouse/files/draft.h"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/json.h"
#include "base/secrecy.h"
#include "warehouse/files/overwriting.h"

namespace rowcall::warehouse {
namespace {

fs::path below(const fs::path& path, const fs::path& rest) { return rest.empty() ? path : path / rest; }

std::string noted_root(const DraftNotes& notes, const fs::path& root) {
  return root == notes.volumes_folder ? "" : root == notes.dbfs_folder ? "dbfs" : fs::absolute(root).native();
}

fs::path real_root(const DraftNotes& notes, const std::string& noted) {
  return noted.empty() ? notes.volumes_folder : noted == "dbfs" ? notes.dbfs_folder : fs::path(noted);
}

}  // namespace

Draft::Draft(const DraftNotes& notes, const Location& place, Mode mode, bool place_exists, std::string_view extension)
    : notes_(notes),
      id_(random_hex(8)),
      folder_(place.folder),
      target_(place.path),
      // The parent of a folder that is only added to may not be ours.
      draft_((place_exists && mode != Mode::overwrite ? target_ : target_.parent_path()) / (".rowcall-draft-" + id_)),
      mode_(mode),
      name_(fmt::format("part-00000-{}-c000{}", random_hex(16), extension)) {}

Draft::Draft(const DraftNotes& notes, const fs::path& note) : notes_(notes), id_(note.filename()), folder_({}, {}) {
  const Json json = Json::from_cbor(read_bytes(note));
  folder_ = {real_root(notes, json.at("root")), json.at("shown").get<std::string>()};
  target_ = json.at("target").get<std::string>();
  draft_ = json.at("draft").get<std::string>();
  mode_ = json.at("mode");
  name_ = json.at("name");
  for (const std::string partition : json.at("partitions")) partitions_.emplace_back(partition);
  stage_ = json.at("stage");
}

std::string Draft::note_text() const {
  std::string text;
  Json::to_cbor({{"root", noted_root(notes_, folder_.root())},
                 {"shown", folder_.shown({})},
                 {"target", target_.native()},
                 {"draft", draft_.native()},
                 {"mode", mode_},
                 {"name", name_},
                 {"partitions", std::vector<std::string>(partitions_.begin(), partitions_.end())},
                 {"stage", stage_}},
                text);
  return text;
}

Draft::~Draft() {
  if (is_left_) return;
  try {
    if (fs::remove_all(real(draft_)) > 0) sync_path(real(draft_).parent_path());
    fs::remove(notes_.folder / id_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its note stays, so the next opening tries again.
  }
}

void Draft::recover(const DraftNotes& notes, const std::function<bool(const std::string&)>& has_receipt,
                    const std::function<void(const std::string&)>& withdraw_receipt) {
  std::error_code ignored;
  for (const fs::directory_entry& note : fs::directory_iterator(notes.folder, ignored)) {
    try {
      Draft draft(notes, note.path());
      draft.is_left_ = true;
      if (draft.stage_ == Stage::decided || (draft.stage_ == Stage::awaiting_receipt && has_receipt(draft.id_))) {
        try {
          draft.publish();
        } catch (const std::exception&) {
          withdraw_receipt(draft.id_);
        }
      }
      draft.is_left_ = false;
    } catch (const Json::exception&) {  // It was cut short, so it was never decided.
      fs::remove(note, ignored);
    }
  }
}

void Draft::begin() const {
  if (fs::create_directory(notes_.folder)) sync_path(notes_.folder.parent_path());
  write_file(notes_.folder / id_, note_text());
  folder_.write(draft_ / "_SUCCESS", "", false);
}

fs::path Draft::add_partition(const fs::path& partition) {
  folder_.make_folders(below(draft_, partitions_.emplace_back(partition)));
  return real(draft_ / partition / name_);
}

bool Draft::may_publish() const {
  if (mode_ > Mode::ignore || !folder_.find(target_)) return true;
  if (mode_ == Mode::ignore) return false;
  throw Error("PATH_ALREADY_EXISTS", fmt::format("{} already exists.", shown()), {},
              R"(Give .mode("overwrite") or .mode("append").)");
}

void Draft::decide(bool awaits_receipt) {
  stage_ = awaits_receipt ? Stage::awaiting_receipt : Stage::decided;
  write_file(notes_.folder / id_, note_text());
}

// After an exchange, the draft holds the old files.
bool Draft::is_unmoved(const fs::path& partition) const { return fs::exists(real(draft_ / partition / name_)); }

void Draft::publish() const {
  if (!folder_.find(draft_)) {
    if (fs::exists(real(partitions_.empty() ? target_ : below(target_, partitions_.front()) / name_))) return;
    throw Error("IO_ERROR", fmt::format("The files for {} were removed before they were in place.", shown()));
  }
  if (!folder_.find(target_) && move(draft_, target_, RENAME_NOREPLACE)) return;
  if (!may_publish()) return;
  if (mode_ == Mode::overwrite) {
    const bool is_due = partitions_.empty() ? folder_.list(draft_, "", 2).size() == 1 : is_unmoved(partitions_.front());
    if (is_due) move(draft_, target_, RENAME_EXCHANGE);
    return;
  }
  // Only a folder that holds nothing else is marked as complete.
  if (folder_.list(target_, "", 1).empty()) move(draft_ / "_SUCCESS", target_ / "_SUCCESS", 0);
  // What can go wrong does so before the first file shows.
  for (const fs::path& partition : partitions_) folder_.make_folders(below(target_, partition));
  for (const fs::path& partition : partitions_) {
    if (!is_unmoved(partition)) continue;
    if (mode_ == Mode::append) {
      move(draft_ / partition / name_, target_ / partition / name_, 0);
    } else {
      move(draft_ / partition, target_ / partition, RENAME_EXCHANGE);
    }
  }
}

// Gives false if it may not replace what is there.
bool Draft::move(const fs::path& from, const fs::path& to, unsigned how) const {
  if (how == RENAME_EXCHANGE && !notes_.is_in_home(folder_)) check_may_delete(folder_, to);
  if (renameat2(AT_FDCWD, real(from).c_str(), AT_FDCWD, real(to).c_str(), how) != 0) {
    if (errno == EEXIST && how == RENAME_NOREPLACE) return false;
    throw system_failure("write " + folder_.shown(to));
  }
  sync_path(real(to).parent_path());
  if (from.parent_path() != to.parent_path()) sync_path(real(from).parent_path());
  return true;
}

}  // namespace rowcall::warehouse
