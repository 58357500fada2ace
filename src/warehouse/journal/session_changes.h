#pragma once

#include <functional>
#include <map>
#include <memory>

#include "sql/caches.h"
#include "warehouse/journal/track.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// Records what statements do to a session, and does it again in a replay. The statements cannot run again for that,
// since the tables and files that they read may have changed or gone.
class SessionChanges final : public Track::Follower {
 public:
  using IsStale = std::function<bool(const sql::Caches::Entry&)>;

  // The session, as the records have it.
  struct Baseline {
    sql::ObjectsByName views;
    std::string settings;
  };

  SessionChanges(Track& track, Storage& storage, sql::SessionState& state, sql::Caches& caches, IsStale is_stale);
  SessionChanges(const SessionChanges&) = delete;
  SessionChanges& operator=(const SessionChanges&) = delete;
  ~SessionChanges() override { track_.follow(nullptr); }

  // Whoever exchanges the session's state for another must exchange this too.
  Baseline& baseline() { return baseline_; }
  // Before a statement changes the session.
  void await_change();
  // What the code registers, it registers again in a replay. Null takes it back.
  void note_registration(const std::string& key, const sql::ObjectPtr& object);
  // Holds the batches that `read` gives as a cache's rows, and keeps a copy if they are few enough.
  sql::ObjectPtr hold(const std::function<void(const ArrowSink&)>& read);

  Json take_changes() override;
  void apply(const Json& changes) override;
  void end_replay() override;

 private:
  struct Known {
    std::optional<std::size_t> number;  // Once a record defines it.
    std::string registered_as;
    std::optional<std::vector<std::string>> batches;  // Of a cache's rows, until then.
  };
  // Enough to tell whether a cache has changed.
  struct CacheMark {
    const void* entry;
    std::optional<std::uint64_t> filled_at;

    bool operator==(const CacheMark&) const = default;
  };

  Json refer(const sql::ObjectPtr& object, Json& definitions);
  Json refer(const sql::ObjectsByName& objects, Json& definitions);
  Json cache_json(const sql::ObjectPtr& view, const sql::Caches::Entry& entry, Json& definitions);
  void add_changed_views(Json& changes, Json& definitions);
  std::vector<CacheMark> cache_marks() const;
  std::string stored_settings() const;

  sql::ObjectPtr define(const Json& definition);
  sql::ObjectsByName named(const Json& numbers) const;
  void restore_cache(const Json& cache);

  Track& track_;
  Storage& storage_;
  sql::SessionState& state_;
  sql::Caches& caches_;
  IsStale is_stale_;
  bool has_changed_ = false;

  // As the records have them.
  Baseline baseline_;
  std::vector<CacheMark> cache_marks_;
  std::map<std::weak_ptr<const sql::Object>, Known, std::owner_less<>> known_;
  std::size_t known_after_tidying_ = 0;
  std::size_t defined_ = 0;

  // During a replay.
  std::vector<sql::ObjectPtr> numbered_;
  sql::ObjectsByName registered_;
};

}  // namespace rowcall::warehouse
