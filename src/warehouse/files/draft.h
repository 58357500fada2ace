#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/locations.h"
#include "sql/file_write.h"

namespace rowcall::warehouse {

// Where drafts are noted, so that the next opening of the warehouse finds those that a crash left.
struct DraftNotes {
  fs::path folder;
  // A note does not name these, since the home may be moved.
  fs::path volumes_folder;
  fs::path dbfs_folder;
  LocationSettings locations;

  // How a note names a folder, and back. The second throws Error.
  Json describe(const ConfinedFolder& place) const;
  ConfinedFolder find(const Json& described) const;

  bool is_in_home(const ConfinedFolder& place) const {
    return place.root() == volumes_folder || place.root() == dbfs_folder;
  }
};

// The files of one write, in a hidden folder beside their place. It is removed with this object.
class Draft {
 public:
  using Mode = sql::FileWrite::Mode;

  Draft(const DraftNotes& notes, const Location& place, Mode mode, bool place_exists, std::string_view extension,
        std::string_view name = {});
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  // Publishes those that were decided, and removes all. `has_receipt` is asked with a draft's id.
  static void recover(const DraftNotes& notes, const std::function<bool(const std::string&)>& has_receipt,
                      const std::function<void(const std::string&)>& withdraw_receipt,
                      const std::function<void(const std::string&)>& doubt_receipt = {});

  const std::string& id() const { return id_; }
  std::string shown() const { return destination_.shown(target_); }
  const std::vector<fs::path>& partitions() const { return partitions_; }
  fs::path place() const { return fs::absolute(destination_.root() / target_); }

  void begin() const;
  // Makes its folder, and gives the path of its file. That must be on disk before `decide`.
  fs::path add_partition(const fs::path& partition);

  // False if its place is taken and the mode says to do nothing. Throws Error if the mode says to fail.
  bool may_publish() const;
  // From now on a crash leads to publishing it: at once, or if a receipt with its id has been committed.
  void decide(bool awaits_receipt);
  // It goes on from wherever an earlier call was cut off.
  void publish() const;
  // For when only the next opening can tell whether its receipt was committed.
  void leave() { is_left_ = true; }

  std::int64_t rows = 0;

 private:
  Draft(const DraftNotes& notes, const fs::path& note);

  std::string note_text() const;
  fs::path real(const fs::path& path) const { return fs::absolute(folder_.root() / path); }
  void upload() const;
  bool is_unmoved(const fs::path& partition) const;
  bool move(const fs::path& from, const fs::path& to, unsigned how) const;

  enum class Stage { drafting, awaiting_receipt, decided };

  const DraftNotes& notes_;
  std::string id_;
  ConfinedFolder destination_;
  ConfinedFolder folder_;  // The same, except that the files for a real store wait in the warehouse's folder.
  fs::path target_;
  fs::path draft_;
  Mode mode_ = Mode::error;
  std::string name_;  // Of its file in each partition.
  std::vector<fs::path> partitions_;
  Stage stage_ = Stage::drafting;
  bool is_left_ = false;
};

}  // namespace rowcall::warehouse
