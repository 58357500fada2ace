#include "base/time_zone.h"

#include <limits>
#include <map>
#include <mutex>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "base/installation.h"
#include "base/text.h"
#include "base/zone_names.h"

namespace rowcall {
namespace {

constexpr std::int64_t second_micros = 1'000'000;

// That of the environment which holds Rowcall's libraries and its Python.
const fs::path& database() {
  static const fs::path folder = fs::canonical(installed("python3")).parent_path().parent_path() / "share/zoneinfo";
  return folder;
}

bool may_be_region(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && name != "Factory" &&
         name.find_first_of(std::string_view(".\0", 2)) == std::string_view::npos;
}

std::int64_t moved(std::int64_t micros, std::int64_t offset) {
  if (__builtin_add_overflow(micros, offset, &micros)) throw datetime_overflow();
  return micros;
}

}  // namespace

Error datetime_overflow() { return {"DATETIME_OVERFLOW", "The date or timestamp is out of range."}; }

struct TimeZone::Region {
  absl::TimeZone rules;
};

const TimeZone* TimeZone::find(std::string_view name) {
  thread_local const TimeZone* last_found = nullptr;  // A column of rows nearly always has one zone.
  if (last_found != nullptr && last_found->name_ == name) return last_found;
  static std::mutex mutex;
  static auto& zones = *new std::map<std::string, TimeZone, std::less<>>;  // Other threads may outlive main.
  const std::scoped_lock lock(mutex);
  if (const auto known = zones.find(name); known != zones.end()) return last_found = &known->second;
  constexpr std::size_t longest = 64;
  if (name.size() > longest) return nullptr;
  TimeZone zone;
  zone.name_ = name;
  const std::string_view full = zone_in_full(name);
  std::error_code ignored;
  if (const auto offset = fixed_offset(full)) {
    zone.offset_ = *offset;
  } else if (Region region; may_be_region(full) && fs::is_regular_file(database() / full, ignored) &&
                            absl::LoadTimeZone((database() / full).native(), &region.rules)) {
    zone.region_ = std::make_shared<const Region>(region);
  } else {
    return nullptr;
  }
  return last_found = &zones.emplace(name, std::move(zone)).first->second;
}

const TimeZone& TimeZone::named(std::string_view name) {
  if (const TimeZone* zone = find(name)) return *zone;
  throw Error("INVALID_TIMEZONE", fmt::format("There is no time zone '{}'.", first_characters(name, 100)), {},
              "Write a region such as Europe/Paris, or an offset such as +02:00.");
}

const TimeZone& TimeZone::utc() {
  static const TimeZone& zone = named("UTC");
  return zone;
}

std::optional<std::string> TimeZone::closest_to(std::string_view name) {
  std::vector<std::string> names;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(database())) {
    std::string region = file.path().lexically_relative(database());
    if (file.is_regular_file() && may_be_region(region)) names.push_back(std::move(region));
  }
  return closest(name, names);
}

std::int64_t TimeZone::offset_at(std::int64_t instant) const {
  return region_ ? region_->rules.At(absl::FromUnixMicros(instant)).offset * second_micros : offset_;
}

std::int64_t TimeZone::next_change(std::int64_t instant) const {
  absl::TimeZone::CivilTransition change;
  if (!region_ || !region_->rules.NextTransition(absl::FromUnixMicros(instant), &change))
    return std::numeric_limits<std::int64_t>::max();
  return absl::ToUnixMicros(region_->rules.At(change.to).trans);
}

std::int64_t TimeZone::to_local(std::int64_t instant) const { return moved(instant, offset_at(instant)); }

std::int64_t TimeZone::to_instant(std::int64_t local, std::optional<std::int64_t> origin) const {
  if (!region_) return moved(local, -offset_);
  if (origin) {
    const std::int64_t offset = offset_at(*origin);
    if (offset_at(moved(local, -offset)) == offset) return local - offset;
  }
  const std::int64_t seconds = absl::ToUnixSeconds(absl::FromUnixMicros(local));
  const absl::Time instant = region_->rules.At(absl::CivilSecond() + seconds).pre;
  return moved(local, (absl::ToUnixSeconds(instant) - seconds) * second_micros);
}

}  // namespace rowcall
