#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/cipher.h"
#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "warehouse/journal/own_files.h"
#include "warehouse/receipts.h"

namespace rowcall::warehouse {

inline constexpr std::string_view cannot_resume = "CANNOT_RESUME";

// The calls that one attempt of a notebook, script or wheel has made, with their results. Each of its notebooks has a
// track of records. They stay in memory until the attempt writes, and then go into that write's receipt.
//
// Safe to use from many threads. journal/track.h replays it.
class Journal {
 public:
  // Of one result, and of all in an attempt.
  static constexpr std::size_t result_bytes_max = 8 * limits::mebibyte;
  static constexpr std::size_t bytes_max = 64 * limits::mebibyte;

  using Page = JournalPage;

  // `stored` are the pages of the attempt's receipts, in order. Throws Error if they cannot be replayed.
  Journal(std::string key, Cipher& cipher, const std::vector<Page>& stored, OwnFiles::Logs logs,
          OwnFiles::Code code = OwnFiles::Code::trusted);

  const std::string& key() const { return key_; }

  // What was stored of a track. It can be taken once.
  std::deque<Json> take_stored(const std::string& track);

  // These pass on to OwnFiles. The last two may fail the journal.
  const OwnFiles::Logs& file_logs() const { return own_files_.logs(); }
  bool has_written(const fs::path& file);
  Json describe(const FileUse& use);
  void skip(const Json& record, bool is_made_again);
  // For a notebook that had ended, with those that it ran.
  void skip_track(const std::string& track);

  void add(const std::string& track, Json record);
  // From now on nothing is kept, and no later receipt can be resumed from.
  void give_up(const std::string& reason);

  // Has every record that is not known to be stored. `step` is one more for the track, which holds only if this page is
  // committed.
  Page issue(const std::string& track, std::optional<Json> step);
  // The page that was last issued for the track.
  void note_commit(const std::string& track);

  // The first cause stays.
  [[noreturn]] void fail(const std::string& cause);
  std::optional<Problem> failure();

 private:
  struct Track {
    std::size_t stored = 0;
    std::deque<Json> unstored;
    std::optional<std::deque<Json>> to_replay;
    // Of its last page: how far that reaches in each track.
    std::map<std::string, std::size_t> issued;
  };

  void read(const Page& page);
  bool has_room_for(const Json& record);

  const std::string key_;
  Cipher& cipher_;
  std::mutex mutex_;
  std::map<std::string, Track> tracks_;
  OwnFiles own_files_;
  std::size_t pages_ = 0;
  std::size_t bytes_ = 0;
  std::string gap_;  // Why nothing more is kept.
  std::optional<Problem> failure_;
};

}  // namespace rowcall::warehouse
