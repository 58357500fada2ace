#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/json.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

// Who is using each checkpoint, and who used it last. Safe to use from many threads.
class CheckpointUsers {
 public:
  struct Use {
    // `shown` says from what to what, and `work` does so the same way for all spellings.
    static Use of(const Origin& origin, std::string_view shown, std::string work);
    static Use in(const Json& json);
    Json json() const;

    std::string description;
    std::string work;
    std::int64_t run_id;
    std::string task;
    std::int64_t attempt_id;
    decltype(Origin::loops) loops;
  };
  struct User {
    Use use;
    const void* session;
    std::string stream;  // In the session.
  };
  // The checkpoint is in use for as long as this lives.
  using Claim = std::shared_ptr<const User>;

  // Gives the claim of the session's own earlier stream instead, if that does the same work. Throws Error if any other
  // has one.
  Claim claim(const std::string& identity, const std::string& shown, User user);
  // Throws Error if another part of the same run has used the checkpoint with this id. `stored` ran its last batch,
  // perhaps in another process, or is null.
  void note_use(const std::string& id, const std::string& shown, const Use& use, const Json& stored);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const User>> claims_;
  std::map<std::string, Use> last_uses_;
};

// `other` completes "is shared with".
Error shared_checkpoint(const std::string& shown, const std::string& other);

}  // namespace rowcall::warehouse
