#include "warehouse/streams/users.h"

#include <fmt/format.h>

namespace rowcall::warehouse {
namespace {

std::string describe(const CheckpointUsers::User& user) {
  const Origin& origin = user.origin;
  return fmt::format("the stream {} in {}task '{}' of run {}", user.work,
                     origin.iteration ? fmt::format("iteration {} of ", *origin.iteration) : "", origin.task_key,
                     origin.job_run_id);
}

}  // namespace

Error shared_checkpoint(const std::string& shown, const std::string& other) {
  return {"CONCURRENT_STREAM_LOG_UPDATE",
          fmt::format("The checkpoint {} is shared with {}, so each would skip what the other has read.", shown, other),
          {},
          "Give each stream a checkpointLocation of its own, such as one with the row's name in it."};
}

CheckpointUsers::Claim CheckpointUsers::claim(const std::string& identity, const std::string& shown, User user) {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<const User>& held = claims_[identity];
  Claim claim = held.lock();
  if (claim && (claim->session != user.session || claim->work != user.work))
    throw shared_checkpoint(shown, describe(*claim));
  if (!claim) held = claim = std::make_shared<const User>(std::move(user));
  return claim;
}

void CheckpointUsers::note_use(const std::string& id, const std::string& shown, const User& user) {
  const std::scoped_lock lock(mutex_);
  User& last = last_users_.try_emplace(id, user).first->second;
  const bool is_other_row =
      last.origin.task_key == user.origin.task_key && last.origin.iteration != user.origin.iteration;
  if (last.origin.job_run_id == user.origin.job_run_id && (is_other_row || last.work != user.work))
    throw shared_checkpoint(shown, describe(last));
  last = user;
}

}  // namespace rowcall::warehouse
