#include "warehouse/journal/track.h"

#include <fmt/format.h>

#include "base/finally.h"
#include "base/secrecy.h"
#include "base/text.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {
namespace {

using namespace std::chrono_literals;

// Whole words, on one line. It ends before any quote or assigned value, since masking would miss a part of a secret.
std::string opening_of(std::string_view text) {
  constexpr std::size_t most = 100;
  text = trim(text.substr(std::min(text.find_first_not_of("( \n"), text.size())));
  std::string_view start = text.substr(0, text.find_first_of("'\"=\\"));
  if (start.size() > most) start = start.substr(0, start.find_last_of(" \n", most) + 1);
  std::string line;
  for (const char byte : trim(start)) {
    const bool is_blank = static_cast<unsigned char>(byte) <= ' ';
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : byte;
  }
  return start.size() < text.size() ? line + " ..." : line;
}

Json result_of(Json& record) {
  if (record.contains("error")) throw Error(read_problem(record["error"].get<std::string>()));
  return std::move(record.at("result"));
}

}  // namespace

Call call_of(std::string_view verb, const Script& script) {
  std::string all = fmt::format("{} {} {}", verb, script.text.size(), stable_hash(script.text));
  const auto add = [&](std::string_view name, const Argument& argument) {
    all += fmt::format(" {}:{}={}", name, argument.type, argument.text ? stable_hash(*argument.text) : 0);
  };
  for (const auto& [name, argument] : script.named) add(name, argument);
  for (const Argument& argument : script.positional) add("?", argument);
  return {stable_hash(all), opening_of(script.text)};
}

Call call_of(std::string_view description, std::string_view values) {
  return {stable_hash(description) * 31 + stable_hash(values), std::string(description)};
}

Track::Track(Journal& journal, std::string name)
    : journal_(journal), name_(std::move(name)), stored_(journal.take_stored(name_)) {
  for (Json& record : stored_) {
    stored_keys_.insert(record.at("key").get<std::uint64_t>());
    for (Json& readings : record["readings"]) stored_readings_.push_back(std::move(readings));
  }
  take_seed();
}

// Ids that the code drew after its last write may be in use outside, and must not come again.
void Track::take_seed() {
  constexpr std::size_t seed_bytes = 32;
  seed_ = is_replaying() ? stored_.front().value("seed", seed_) : std::string(extras_["seed"] = random_hex(seed_bytes));
}

void Track::note_files(const FileUse& use) {
  if (Json json = journal_.describe(use); !json.is_null()) extras_["files"].push_back(std::move(json));
}

void Track::add_readings(Json readings) { extras_["readings"].push_back(std::move(readings)); }

void Track::set_caller(std::string lane, bool has_other_threads) {
  lane_ = std::move(lane);
  may_wait_ = has_other_threads;
}

std::uint64_t Track::key_of(const Call& call) const {
  return lane_.empty() ? call.hash : call.hash + stable_hash(lane_);
}

bool Track::will_recall(const Call& call) const { return stored_keys_.contains(key_of(call)); }

void Track::await_turn(const Call& call) {
  const Json& next = stored_.front();
  if (next.at("key") == key_of(call)) return;
  // Only time tells whether another thread is still on its way to that call.
  const auto patience = 10s + 3 * std::chrono::milliseconds(next.at("pause").get<std::int64_t>());
  if (may_wait_ && Clock::now() - last_call_ < patience) throw NotItsTurn{};
  const std::string before = next.at("call");
  journal_.fail(before == call.description
                    ? fmt::format("this time, its call `{}` had other values", before)
                    : fmt::format("this time it called `{}`, where before it called `{}`", call.description, before));
}

Json Track::replay(const Call& call, bool is_made_again) {
  await_turn(call);
  Json record = std::move(stored_.front());
  stored_.pop_front();
  stored_keys_.erase(stored_keys_.find(key_of(call)));
  last_call_ = Clock::now();
  for (const Json& changes : record["changes"]) {
    if (follower_ == nullptr) journal_.fail("this time it had not used its SQL session yet");
    follower_->apply(changes);
  }
  journal_.skip(record, is_made_again);
  take_seed();
  if (!is_replaying() && follower_ != nullptr) follower_->end_replay();
  return record;
}

Json Track::once(const Call& call, const Live& live) {
  if (const auto failure = journal_.failure()) throw Error(*failure);
  std::vector<Json> steps;
  while (is_replaying()) {
    Json record = replay(call);
    if (!record.contains("step")) return result_of(record);
    steps.push_back(std::move(record["step"]));
    may_wait_ = false;
  }
  running_ = &call;
  const Finally ending([&] { running_ = nullptr; });
  try {
    Json result = live(steps);
    add(call, "result", result);
    return result;
  } catch (const Error& error) {
    if (error.problem().code == cannot_resume) journal_.fail(error.problem().message);
    if (error.problem().code != "CANCELED") add(call, "error", stored_form(error.problem()));
    throw;
  }
}

std::optional<Json> Track::recall(const Call& call, bool is_made_again) {
  if (const auto failure = journal_.failure()) throw Error(*failure);
  if (!is_replaying()) return std::nullopt;
  Json record = replay(call, is_made_again);
  return result_of(record);
}

void Track::give_up(const Call& call) {
  journal_.give_up(fmt::format("the result of `{}` was over the {} MiB that are kept of one", call.description,
                               Journal::result_bytes_max / limits::mebibyte));
}

Json Track::record_of(const Call& call, const char* kind, Json content) {
  if (Json changes = follower_ != nullptr ? follower_->take_changes() : Json(); !changes.is_null())
    extras_["changes"].push_back(std::move(changes));
  const Clock::time_point now = Clock::now();
  Json record = extras_;
  record["key"] = key_of(call);
  record["call"] = call.description;
  record["pause"] = (now - std::exchange(last_call_, now)) / 1ms;
  record[kind] = std::move(content);
  return record;
}

void Track::add(const Call& call, const char* kind, Json content) {
  journal_.add(name_, record_of(call, kind, std::move(content)));
  extras_.clear();
}

Journal::Page Track::issue(std::optional<Json> step) {
  INVARIANT(!is_replaying() && step.has_value() == (running_ != nullptr));
  has_issued_step_ = step.has_value();
  if (step) step = record_of(*running_, "step", std::move(*step));
  return journal_.issue(name_, std::move(step));
}

void Track::note_commit() {
  journal_.note_commit(name_);
  if (has_issued_step_) extras_.clear();
}

void Track::check_end(const std::optional<Problem>& error) {
  if (const auto failure = journal_.failure()) throw Error(*failure);
  if (!is_replaying()) return;
  journal_.fail(fmt::format("this time it ended before its call `{}`{}", stored_.front().at("call").get<std::string>(),
                            error ? ", with " + summarize(*error) : ""));
}

}  // namespace rowcall::warehouse
