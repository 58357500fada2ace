#include "warehouse/receipt_book.h"

#include <algorithm>

#include "base/finally.h"
#include "base/text.h"

namespace rowcall::warehouse {

std::string target_of(const sql::Plan& plan) {
  if (plan.writes_folder() && plan.commits[0].after->path.size() < 3) return plan.commits[0].after->location;
  if (!plan.commits.empty()) return join(plan.commits.front().after->path, ".");
  if (!plan.saved.empty()) return join(public_path(*plan.saved.front()), ".");
  if (!plan.dropped.empty())
    return join(sql::public_path({.path = *std::ranges::min_element(plan.dropped, {}, &sql::Path::size)}), ".");
  for (const auto& [path, access] : plan.uses) {
    if (access != sql::Access::read && path.size() == 3) return join(path, ".");
  }
  return "";
}

Progress ReceiptBook::resume(const Script& script) {
  if (key_.empty()) return {};
  script_hash_ = stable_hash(script.text);
  const Storage::Lease lease(storage_);
  auto receipt = storage_.receipts.has(key_) ? Receipts::latest(lease->database, key_) : std::nullopt;
  if (!receipt) return {};
  if (receipt->script_hash != script_hash_) {
    throw Error("SCRIPT_CHANGED",
                "A part of this SQL had taken effect before it was interrupted, and its text has changed since.",
                script.origin, "Check the tables that it writes, then repair the task.");
  }
  state_ = std::move(receipt->session);
  committed_ = receipt->number;
  const bool has_result = receipt->result.has_value();
  return {receipt->statements_done, std::move(receipt->result), has_result};
}

std::optional<Row> ReceiptBook::issue(const Progress& progress, const Remarks& remarks, const Effect& effect) {
  if (track_ != nullptr) {
    return storage_.receipts.issue(track_->journal().key(), track_->issue(step_of(progress, state_.script, remarks)),
                                   effect);
  }
  if (key_.empty()) return std::nullopt;
  const std::size_t done = progress.statements_done + (state_.script.is_running() ? 0 : 1);
  return storage_.receipts.issue(
      key_, {script_hash_, committed_ + 1, done, state_, progress.result_has_receipt ? std::nullopt : progress.result},
      effect);
}

std::optional<Row> ReceiptBook::issue_midway(Progress progress, const Remarks& remarks, const Effect& effect) {
  // A script that has begun is past its first step, which opens its block.
  std::size_t& place = state_.script.next_step > 1 ? state_.script.next_step : progress.statements_done;
  const sql::ScriptState script = state_.script;
  const Finally restoring([&] { state_.script = script; });
  if (state_.script.next_step == 1) state_.script = {};
  --place;
  return issue(progress, remarks, effect);
}

void ReceiptBook::note_commit(Progress& progress) {
  if (track_ != nullptr) track_->note_commit();
  ++committed_;
  progress.result_has_receipt = progress.result.has_value();
  for (sql::Frame& frame : state_.script.frames) frame.rows_have_receipt = frame.rows != nullptr;
}

Effect effect_of(const sql::Plan& plan, const std::vector<std::int64_t>& figures) {
  Effect effect{target_of(plan)};
  if (!plan.counts.empty()) {
    effect.rows = plan.counts.front().value(figures);
  } else if (plan.row_step) {
    effect.rows = figures[*plan.row_step];
  }
  return effect;
}

}  // namespace rowcall::warehouse
