#include "warehouse/files/draft.h"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/json.h"
#include "base/object_store.h"
#include "base/secrecy.h"
#include "warehouse/files/overwriting.h"

namespace rowcall::warehouse {
namespace {

fs::path below(const fs::path& path, const fs::path& rest) { return rest.empty() ? path : path / rest; }

ConfinedFolder waiting_room(const DraftNotes& notes, const ConfinedFolder& destination) {
  return destination.store() == nullptr
             ? destination
             : ConfinedFolder(notes.folder.parent_path() / "outgoing", destination.shown({}));
}

}  // namespace

Json DraftNotes::describe(const ConfinedFolder& place) const {
  if (const ObjectStore* store = place.store())
    return {{"project", store->project().folder.native()},
            {"project_target", store->project().target},
            {"shown", place.shown({})}};
  const fs::path& root = place.root();
  return {{"root", root == volumes_folder ? ""
                   : root == dbfs_folder  ? "dbfs"
                                          : fs::absolute(root).native()},
          {"shown", place.shown({})}};
}

ConfinedFolder DraftNotes::find(const Json& described) const {
  const std::string shown = described.at("shown");
  if (described.contains("project"))
    return Locations(locations, {described["project"].get<std::string>(), described.at("project_target")})
        .locate(shown)
        .folder;
  const std::string root = described.at("root");
  return {root.empty() ? volumes_folder : root == "dbfs" ? dbfs_folder : fs::path(root), shown};
}

Draft::Draft(const DraftNotes& notes, const Location& place, Mode mode, bool place_exists, std::string_view extension,
             std::string_view name)
    : notes_(notes),
      id_(random_hex(8)),
      destination_(place.folder),
      folder_(waiting_room(notes, place.folder)),
      target_(place.path),
      // The parent of a folder that is only added to may not be ours.
      draft_((place_exists && mode != Mode::overwrite ? target_ : target_.parent_path()) / (".rowcall-draft-" + id_)),
      mode_(mode),
      name_(fmt::format("part-00000-{}-c000{}", name.empty() ? random_hex(16) : std::string(name), extension)) {
  if (destination_.store() != nullptr) draft_ = draft_.filename();
}

Draft::Draft(const DraftNotes& notes, const fs::path& note)
    : notes_(notes), id_(note.filename()), destination_(fs::path(), fs::path()), folder_(destination_) {
  const Json json = Json::from_cbor(read_bytes(note));
  destination_ = notes.find(json);
  folder_ = waiting_room(notes, destination_);
  target_ = json.at("target").get<std::string>();
  draft_ = json.at("draft").get<std::string>();
  mode_ = json.at("mode");
  name_ = json.at("name");
  for (const std::string partition : json.at("partitions")) partitions_.emplace_back(partition);
  stage_ = json.at("stage");
}

std::string Draft::note_text() const {
  std::string text;
  Json note = notes_.describe(destination_);
  note.update({{"target", target_.native()},
               {"draft", draft_.native()},
               {"mode", mode_},
               {"name", name_},
               {"partitions", std::vector<std::string>(partitions_.begin(), partitions_.end())},
               {"stage", stage_}});
  Json::to_cbor(note, text);
  return text;
}

Draft::~Draft() {
  if (is_left_) return;
  try {
    if (destination_.store() != nullptr) fs::remove(notes_.folder / id_);  // Or half of its files might be sent again.
    if (fs::remove_all(real(draft_)) > 0) sync_path(real(draft_).parent_path());
    fs::remove(notes_.folder / id_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its note stays, so the next opening tries again.
  }
}

void Draft::recover(const DraftNotes& notes, const std::function<bool(const std::string&)>& has_receipt,
                    const std::function<void(const std::string&)>& withdraw_receipt,
                    const std::function<void(const std::string&)>& doubt_receipt) {
  std::error_code ignored;
  for (const fs::directory_entry& note : fs::directory_iterator(notes.folder, ignored)) {
    try {
      Draft draft(notes, note.path());
      draft.is_left_ = true;
      if (draft.stage_ == Stage::decided || (draft.stage_ == Stage::awaiting_receipt && has_receipt(draft.id_))) {
        try {
          draft.publish();
        } catch (const std::exception&) {
          (draft.destination_.store() != nullptr ? doubt_receipt : withdraw_receipt)(draft.id_);
        }
      }
      draft.is_left_ = false;
    } catch (const Json::exception&) {  // It was cut short, so it was never decided.
      fs::remove(note, ignored);
    } catch (const Error&) {  // Its store is no longer a location.
      doubt_receipt(note.path().filename());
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
  if (mode_ > Mode::ignore || !destination_.find(target_)) return true;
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

// A store cannot move files, so the new ones show one by one, and then the old ones go.
void Draft::upload() const {
  if (!folder_.find(draft_)) return;
  std::size_t sent = 0;
  try {
    for (; sent < partitions_.size(); ++sent)
      destination_.copy_in(target_ / partitions_[sent] / name_,
                           folder_.open(draft_ / partitions_[sent] / name_).descriptor);
  } catch (const Error&) {
    for (std::size_t i = 0; i < sent; ++i) destination_.remove(target_ / partitions_[i] / name_, false);
    throw;
  }
  const std::vector<fs::path> replaced = mode_ == Mode::overwrite              ? std::vector<fs::path>(1)
                                         : mode_ == Mode::overwrite_partitions ? partitions_
                                                                               : std::vector<fs::path>();
  for (const fs::path& partition : replaced) {
    for (const ConfinedFolder::Entry& old : destination_.walk(below(target_, partition))) {
      const fs::path path = target_ / partition / old.name;
      if (path.filename() != name_ && is_made_by_a_write(path.filename())) destination_.remove(path, false);
    }
  }
  destination_.write(target_ / "_SUCCESS", "", true);
}

void Draft::publish() const {
  if (destination_.store() != nullptr) return upload();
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
