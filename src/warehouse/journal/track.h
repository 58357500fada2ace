#pragma once

#include <chrono>
#include <functional>
#include <unordered_set>

#include "warehouse/journal/journal.h"
#include "warehouse/session.h"

namespace rowcall::warehouse {

// Two calls are the same only if all of their text and values are.
struct Call {
  std::uint64_t hash = 0;
  std::string description;  // For the user.
};
Call call_of(std::string_view verb, const Script& script);
Call call_of(std::string_view description, std::string_view values);

// The caller must ask again, after its other threads have made the calls that came first.
struct NotItsTurn {};

// One notebook's, script's or wheel's part of a journal, for one thread at a time.
//
// While it has stored records left it is replaying: each call must be the next one that was recorded, and is given that
// one's result without running. Any other call fails the whole journal, and throws Error. After the last record, calls
// run and are recorded.
class Track {
 public:
  // What calls do to a SQL session, which a replay must do too.
  class Follower {
   public:
    virtual ~Follower() = default;
    // Since the last time; null if there are none.
    virtual Json take_changes() = 0;
    virtual void apply(const Json& changes) = 0;
    virtual void end_replay() = 0;
  };
  // It is given the call's committed steps, if a crash came before its end.
  using Live = std::function<Json(const std::vector<Json>& steps)>;

  Track(Journal& journal, std::string name);

  Journal& journal() { return journal_; }
  const std::string& name() const { return name_; }
  bool is_replaying() const { return !stored_.empty(); }
  void follow(Follower* follower) { follower_ = follower; }

  // For the code's random values. A replay goes through the seeds that it had, and ends with a new one.
  const std::string& seed() const { return seed_; }
  // The code's readings of the clock. They go into the next record.
  void add_readings(Json readings);
  const Json& stored_readings() const { return stored_readings_; }
  // It goes into the next record.
  void note_files(const FileUse& use);
  // For the calls from now on. A lane tells one thread's calls from another's.
  void set_caller(std::string lane, bool has_other_threads);

  // An Error is recorded and replayed like a result.
  Json once(const Call& call, const Live& live);
  // For a call that runs elsewhere: its recorded result, or else `record` is to follow. The caller may make its files
  // again.
  std::optional<Json> recall(const Call& call, bool is_made_again);
  void record(const Call& call, Json result) { add(call, "result", std::move(result)); }
  bool will_recall(const Call& call) const;
  // Instead of `record`, for a result that is over the limit.
  void give_up(const Call& call);

  // For a receipt. Inside `once`, `step` says how far the call has come with that write.
  Journal::Page issue(std::optional<Json> step = std::nullopt);
  void note_commit();

  // When the code has ended.
  void check_end(const std::optional<Problem>& error);

 private:
  using Clock = std::chrono::steady_clock;

  std::uint64_t key_of(const Call& call) const;
  Json replay(const Call& call, bool is_made_again = false);
  void take_seed();
  void await_turn(const Call& call);
  Json record_of(const Call& call, const char* kind, Json content);
  void add(const Call& call, const char* kind, Json content);

  Journal& journal_;
  const std::string name_;
  std::deque<Json> stored_;
  std::unordered_multiset<std::uint64_t> stored_keys_;
  Json stored_readings_ = Json::array();
  std::string seed_;
  Follower* follower_ = nullptr;
  std::string lane_;
  bool may_wait_ = false;
  Clock::time_point last_call_ = Clock::now();
  const Call* running_ = nullptr;
  Json extras_ = Json::object();  // For the next record.
  bool has_issued_step_ = false;
};

}  // namespace rowcall::warehouse
