#include "warehouse/streams/users.h"

#include <fmt/format.h>

namespace rowcall::warehouse {
namespace {

using Use = CheckpointUsers::Use;

bool clash(const Use& one, const Use& other) {
  bool is_same_run = one.run_id == other.run_id;
  for (const auto& [loop, iteration] : one.loops) {
    for (const auto& [other_loop, other_iteration] : other.loops) {
      if (loop == other_loop && iteration != other_iteration) return true;
      is_same_run |= loop == other_loop;
    }
  }
  // A repair may have mended the task's code.
  const bool is_later_attempt = one.task == other.task && one.attempt_id != other.attempt_id;
  return is_same_run && one.work != other.work && !is_later_attempt;
}

}  // namespace

Use Use::of(const Origin& origin, std::string_view shown, std::string work) {
  return {fmt::format("the stream {} in {}task '{}' of run {}", shown,
                      origin.iteration ? fmt::format("iteration {} of ", *origin.iteration) : "", origin.task_key,
                      origin.job_run_id),
          std::move(work),
          origin.job_run_id,
          fmt::format("{}/{}", origin.job_id, origin.task_key),
          origin.run_id,
          origin.loops};
}

Use Use::in(const Json& json) {
  return {json.at("description"), json.at("work"),    json.at("run"),
          json.at("task"),        json.at("attempt"), json.at("loops")};
}

Json Use::json() const {
  return {{"description", description}, {"work", work},  {"run", run_id}, {"task", task},
          {"attempt", attempt_id},      {"loops", loops}};
}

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
  if (claim && (claim->session != user.session || claim->use.work != user.use.work))
    throw shared_checkpoint(shown, claim->use.description);
  if (!claim) held = claim = std::make_shared<const User>(std::move(user));
  return claim;
}

void CheckpointUsers::note_use(const std::string& id, const std::string& shown, const Use& use, const Json& stored) {
  const std::scoped_lock lock(mutex_);
  Use& last = last_uses_.try_emplace(id, stored.is_null() ? use : Use::in(stored)).first->second;
  if (clash(last, use)) throw shared_checkpoint(shown, last.description);
  last = use;
}

}  // namespace rowcall::warehouse
