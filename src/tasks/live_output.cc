#include "tasks/live_output.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/passwords.h"
#include "tasks/context.h"

namespace rowcall::tasks {
namespace {

bool matches(const LiveOutput::Filter& filter, const Attempt& attempt) {
  const bool is_own = attempt.identity.job_run_id == filter.run_id;
  if (filter.task_key.empty()) return filter.run_id == 0 || is_own || attempt.top_run_id == filter.run_id;
  const auto is_chosen = [&](const auto& loop) {
    return loop.first == filter.task_id && filter.iteration.value_or(loop.second) == loop.second;
  };
  return std::ranges::any_of(attempt.identity.loops, is_chosen) ||
         (is_own && attempt.listed_key == filter.task_key && !attempt.iteration);
}

}  // namespace

std::string mark_of(const Context& context) {
  const Attempt& attempt = context.attempt;
  std::string indexes = attempt.iteration ? fmt::format("[{}]", *attempt.iteration) : "";
  const auto& loops = attempt.identity.loops;  // From the parent's outwards, and then its own.
  for (const auto& loop : loops | std::views::take(std::ssize(loops) - (attempt.iteration ? 1 : 0)))
    indexes.insert(0, fmt::format("[{}]", loop.second));
  return attempt.listed_key + indexes;
}

LiveOutput::Entry::Entry(LiveOutput& all, const Context& context) : all_(all), context_(context) {
  const std::scoped_lock lock(all_.mutex_);
  all_.running_[context_.attempt.identity.run_id] = &context_;
}

LiveOutput::Entry::~Entry() {
  const std::scoped_lock lock(all_.mutex_);
  all_.running_.erase(context_.attempt.identity.run_id);
  for (Follower* follower : all_.followers_) follower->read(context_, true);
}

LiveOutput::Follower::Follower(LiveOutput& all, Filter filter) : all_(all), filter_(std::move(filter)) {
  const std::scoped_lock lock(all_.mutex_);
  all_.followers_.push_back(this);
}

LiveOutput::Follower::~Follower() {
  const std::scoped_lock lock(all_.mutex_);
  std::erase(all_.followers_, this);
}

void LiveOutput::Follower::narrow_to(std::int64_t run_id) {
  const std::scoped_lock lock(all_.mutex_);
  filter_.run_id = run_id;
  std::erase_if(lines_, [&](const auto& each) { return each.first != run_id; });
}

std::vector<LiveOutput::Lines> LiveOutput::Follower::take() {
  const std::scoped_lock lock(all_.mutex_);
  for (const auto& [id, context] : all_.running_) read(*context, false);
  std::vector<Lines> taken;
  for (auto& [run_id, lines] : std::exchange(lines_, {})) taken.push_back(std::move(lines));
  if (std::exchange(bytes_, 0) > limits::output_bytes) taken.push_back({"", "(more was printed than can be shown)\n"});
  return taken;
}

void LiveOutput::Follower::read(const Context& context, bool has_ended) {
  if (!matches(filter_, context.attempt)) return;
  Cursor& cursor = cursors_[&context];
  const auto lock = context.transcript.lock();
  std::shared_ptr<const Redactor> redactor;
  const auto release = [&](std::string& text, bool is_all) {
    if (text.empty()) return;
    if (!redactor) redactor = context.redactor();
    const std::size_t length = is_all ? text.size() : redactor->settled_length(text);
    keep(context, without_passwords(redactor->redact(std::string_view(text).substr(0, length), is_all)));
    text.erase(0, length);
  };
  // It stays on the last cell and the last item, since those may grow.
  for (const auto& cells = context.outcome.output.cells; cursor.cell < cells.size(); ++cursor.cell) {
    for (const auto& shown = cells[cursor.cell].shown; cursor.item < shown.size(); ++cursor.item) {
      const auto* printed = std::get_if<model::Printed>(&shown[cursor.item]);
      if (printed != nullptr && cursor.offset < printed->text.size()) {
        release(cursor.unsettled.at(printed->is_stderr ? 1 : 0).append(printed->text, cursor.offset), false);
        cursor.offset = printed->text.size();
      }
      if (cursor.item + 1 == shown.size()) break;
      cursor.offset = 0;
    }
    if (cursor.cell + 1 == cells.size()) break;
    cursor.item = cursor.offset = 0;
  }
  if (!has_ended) return;
  for (std::string& text : cursor.unsettled) release(text, true);
  cursors_.erase(&context);
}

void LiveOutput::Follower::keep(const Context& context, std::string text) {
  if (text.empty() || bytes_ > limits::output_bytes) return;
  bytes_ += text.size();
  lines_.emplace_back(context.attempt.top_run_id, Lines{mark_of(context), std::move(text)});
}

model::Output LiveOutput::so_far(std::int64_t id) {
  Outcome outcome;
  std::shared_ptr<const Redactor> redactor;
  bool is_cut = false;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = running_.find(id);
    if (found == running_.end()) return {};
    const auto held = found->second->transcript.lock();
    outcome.output.cells = found->second->outcome.output.cells;
    is_cut = found->second->outcome.output.cut;
    redactor = found->second->redactor();
  }
  // The last line may stop in the middle of a secret.
  auto& cells = outcome.output.cells;
  if (auto* last = cells.empty() || cells.back().shown.empty()
                       ? nullptr
                       : std::get_if<model::Printed>(&cells.back().shown.back()))
    last->text.resize(redactor->settled_length(last->text));
  outcome.output.cut = true;
  redactor->redact(outcome, true);
  conceal_passwords(outcome, true);
  outcome.output.cut = is_cut;
  return std::move(outcome.output);
}

}  // namespace rowcall::tasks
