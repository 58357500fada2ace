#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/json.h"

namespace rowcall::warehouse {

// What a call did to files. Each path is a real one, of a file or a folder.
struct FileUse {
  std::vector<fs::path> reads;
  std::vector<fs::path> makes;
  std::vector<fs::path> removes;
  std::vector<fs::path> will_change;  // By the next call, which a crash may leave unrecorded.
};

// The files that an attempt's code reads and writes by itself, as src/preload logs them. In a replay the code does that
// again while its calls are skipped, which is sound only where the two do not meet.
//
// Methods that give a text give the reason why the replay cannot go on.
class OwnFiles {
 public:
  // Processes append to the first log while they are live, and to the second in a replay.
  using Logs = std::array<fs::path, 2>;

  // Confined code could forge its logs and paths, so none is followed. Nor can it change a file, without a volume.
  enum class Code { trusted, confined, confined_with_volumes };

  OwnFiles(Logs logs, bool is_resumed, Code code);
  OwnFiles(const OwnFiles&) = delete;
  OwnFiles& operator=(const OwnFiles&) = delete;
  ~OwnFiles();

  const Logs& logs() const { return logs_; }

  // As of the last `describe`.
  bool has_written(const fs::path& file) const;
  // For a record. Of what the call reads, it has a fingerprint of each file that the code itself has just written.
  Json describe(const FileUse& use);
  // For each stored description, before the replay.
  void expect(const Json& use);
  // In its call's place. Does away with what the code has made again and the call had removed.
  std::optional<std::string> skip(const Json& use, bool is_made_again);
  std::optional<std::string> check();

 private:
  struct Written {
    bool is_folder = false;
    bool is_of_this_life = true;
    bool is_as_it_left_it = true;  // No skipped call has changed it since.
    bool is_unread = true;
  };

  void end_live_log();
  void read_log(std::size_t which, bool is_of_this_life);
  void note_write(const std::string& path, Written written);
  void note_read(const std::string& path);
  Json take_fingerprints(const std::string& root);
  template <typename Visit>
  void for_each_within(const std::string& root, Visit visit);

  const Logs logs_;
  const bool is_resumed_;
  const Code code_;
  std::array<std::size_t, 2> offsets_{};
  std::map<std::string, Written> written_;
  std::map<std::string, std::size_t> changed_later_;  // By how many calls that are still to be skipped.
  std::optional<std::string> objection_;
};

}  // namespace rowcall::warehouse
