#include "warehouse/journal/journal.h"

#include <fmt/format.h>

namespace rowcall::warehouse {
namespace {

Problem unresumable(const std::string& cause) {
  return {std::string(cannot_resume),
          fmt::format("it was interrupted after it had written, and cannot go on from there: {}", cause),
          {},
          "a retry or a repair starts from the top, so first undo what must not be written twice"};
}

std::size_t weight_of(const Json& json) {
  std::size_t bytes = sizeof json;
  if (json.is_string()) bytes += json.get_ref<const std::string&>().size();
  if (!json.is_structured()) return bytes;
  for (const Json& inner : json) bytes += weight_of(inner);
  return bytes;
}

const Json& file_uses_in(const Json& record) {
  static const Json none;
  return record.contains("files") ? record["files"] : none;
}

}  // namespace

Journal::Journal(std::string key, Cipher& cipher, const std::vector<Page>& stored, OwnFiles::Logs logs,
                 OwnFiles::Code code)
    : key_(std::move(key)), cipher_(cipher), own_files_(std::move(logs), !stored.empty(), code) {
  for (const Page& page : stored) read(page);
  for (auto& [name, track] : tracks_) {
    track.stored = track.to_replay.value().size();
    for (const Json& record : track.to_replay.value()) {
      bytes_ += weight_of(record);
      for (const Json& use : file_uses_in(record)) own_files_.expect(use);
    }
  }
}

// Pages that were committed at about the same time repeat each other's records.
void Journal::read(const Page& page) {
  const auto bytes = cipher_.unseal(page.sealed);
  if (!bytes) throw Error(unresumable("the home's file `key` is not the one that it was recorded with"));
  Json content = Json::from_cbor(*bytes);
  if (content.is_string()) throw Error(unresumable(content));
  for (Json& entry : content) {
    std::optional<std::deque<Json>>& records = tracks_[entry.at(0)].to_replay;
    if (!records) records.emplace();
    const auto index = entry.at(1).get<std::size_t>();
    if (index > records->size()) throw Error(unresumable("some of its receipts are missing"));
    (index < records->size() ? (*records)[index] : records->emplace_back()) = std::move(entry.at(2));
  }
  pages_ = page.number;
}

std::deque<Json> Journal::take_stored(const std::string& track) {
  const std::scoped_lock lock(mutex_);
  const auto found = tracks_.find(track);
  if (found == tracks_.end()) return {};
  return std::exchange(found->second.to_replay, std::nullopt).value_or(std::deque<Json>());
}

bool Journal::has_written(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  return own_files_.has_written(file);
}

Json Journal::describe(const FileUse& use) {
  const std::scoped_lock lock(mutex_);
  return own_files_.describe(use);
}

void Journal::skip(const Json& record, bool is_made_again) {
  std::unique_lock lock(mutex_);
  std::optional<std::string> objection = own_files_.check();
  for (const Json& use : file_uses_in(record)) {
    if (!objection) objection = own_files_.skip(use, is_made_again);
  }
  lock.unlock();
  if (objection) fail(*objection);
}

void Journal::skip_track(const std::string& track) {
  std::vector<std::string> names{track};
  {
    const std::scoped_lock lock(mutex_);
    for (auto below = tracks_.lower_bound(track + "/"); below != tracks_.lower_bound(track + "0"); ++below)
      names.push_back(below->first);
  }
  for (const std::string& name : names) {
    for (const Json& record : take_stored(name)) skip(record, false);
  }
}

bool Journal::has_room_for(const Json& record) {
  bytes_ += weight_of(record);
  if (gap_.empty() && bytes_ > bytes_max)
    gap_ = fmt::format("the results of its calls were over the {} MiB that are kept", bytes_max / limits::mebibyte);
  if (gap_.empty()) return true;
  for (auto& [name, track] : tracks_) track.unstored.clear();
  return false;
}

void Journal::add(const std::string& track, Json record) {
  const std::scoped_lock lock(mutex_);
  if (has_room_for(record)) tracks_[track].unstored.push_back(std::move(record));
}

void Journal::give_up(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  if (gap_.empty()) gap_ = reason;
}

Journal::Page Journal::issue(const std::string& track, std::optional<Json> step) {
  std::unique_lock lock(mutex_);
  if (failure_) throw Error(*failure_);
  Track& own = tracks_[track];
  own.issued.clear();
  Json content = Json::array();
  if (has_room_for(step ? *step : Json())) {
    for (const auto& [name, each] : tracks_) {
      std::size_t index = each.stored;
      for (const Json& record : each.unstored) content.push_back(Json::array({name, index++, record}));
      if (step && name == track) content.push_back(Json::array({name, index++, *step}));
      if (index > each.stored) own.issued[name] = index;
    }
  } else {
    content = gap_;
  }
  const std::size_t number = ++pages_;
  lock.unlock();
  std::string bytes;
  Json::to_cbor(content, bytes);
  return {number, cipher_.seal(bytes)};
}

void Journal::note_commit(const std::string& track) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, reach] : std::exchange(tracks_[track].issued, {})) {
    for (Track& each = tracks_[name]; each.stored < reach; ++each.stored) {
      if (!each.unstored.empty()) each.unstored.pop_front();
    }
  }
}

void Journal::fail(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = unresumable(cause);
  throw Error(*failure_);
}

std::optional<Problem> Journal::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace rowcall::warehouse
