#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

// Who is using each checkpoint, and who used it last. Safe to use from many threads.
class CheckpointUsers {
 public:
  struct User {
    Origin origin;
    std::string work;  // From what to what.
    const void* session;
    std::string stream;  // In the session.
  };
  // The checkpoint is in use for as long as this lives.
  using Claim = std::shared_ptr<const User>;

  // Gives the claim of the session's own earlier stream instead, if that does the same work. Throws Error if any other
  // has one.
  Claim claim(const std::string& identity, const std::string& shown, User user);
  // Throws Error if another part of the user's run has used the checkpoint with this id.
  void note_use(const std::string& id, const std::string& shown, const User& user);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const User>> claims_;
  std::map<std::string, User> last_users_;
};

// `other` completes "is shared with".
Error shared_checkpoint(const std::string& shown, const std::string& other);

}  // namespace rowcall::warehouse
