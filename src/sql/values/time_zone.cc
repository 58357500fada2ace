#include "sql/values/time_zone.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/format.h>
#include <unicode/basictz.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/values/datetime.h"

namespace rowcall::sql {
namespace {

thread_local const TimeZone* current_zone = nullptr;

constexpr std::int64_t micros_per_milli = 1000;

// Offsets change only at whole seconds, which a double holds exactly.
UDate icu_time(std::int64_t micros) { return static_cast<UDate>(floor_divide(micros, micros_per_second)) * 1000; }

std::int64_t moved(std::int64_t micros, std::int64_t offset) {
  if (__builtin_add_overflow(micros, offset, &micros)) throw datetime_overflow();
  return micros;
}

std::unique_ptr<icu::BasicTimeZone> open_region(std::string_view name) {
  const auto id = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString canonical;
  UBool is_region = 0;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(id, canonical, is_region, status);
  if (U_FAILURE(status) != 0 || is_region == 0) return nullptr;
  return std::unique_ptr<icu::BasicTimeZone>(static_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(id)));
}

std::optional<std::int64_t> fixed_offset(std::string_view name) {
  if (name == "Etc/UTC") return 0;
  // Java fixes these three, where the time zone database follows a city.
  if (name == "EST" || name == "MST" || name == "HST")
    return (name == "EST" ? -5 : name == "MST" ? -7 : -10) * micros_per_hour;
  return parse_zone_offset(name);
}

}  // namespace

struct TimeZone::Region {
  std::unique_ptr<icu::BasicTimeZone> rules;
};

const TimeZone* TimeZone::find(std::string_view name) {
  thread_local const TimeZone* last_found = nullptr;  // A column of rows nearly always has one zone.
  if (last_found != nullptr && last_found->name_ == name) return last_found;
  static std::mutex mutex;
  static auto& zones = *new std::map<std::string, TimeZone, std::less<>>;  // Other threads may outlive main.
  const std::scoped_lock lock(mutex);
  if (const auto known = zones.find(name); known != zones.end()) return last_found = &known->second;
  TimeZone zone;
  zone.name_ = name;
  if (const auto offset = fixed_offset(name)) {
    zone.offset_ = *offset;
  } else if (auto rules = open_region(name)) {
    zone.region_ = std::make_shared<const Region>(std::move(rules));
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

std::int64_t TimeZone::offset_at(std::int64_t instant) const {
  if (!region_) return offset_;
  std::int32_t standard = 0;
  std::int32_t saving = 0;
  UErrorCode status = U_ZERO_ERROR;
  region_->rules->getOffset(icu_time(instant), 0, standard, saving, status);
  return (standard + saving) * micros_per_milli;
}

std::int64_t TimeZone::to_local(std::int64_t instant) const { return moved(instant, offset_at(instant)); }

std::int64_t TimeZone::to_instant(std::int64_t local, std::optional<std::int64_t> origin) const {
  if (!region_) return moved(local, -offset_);
  if (origin) {
    const std::int64_t offset = offset_at(*origin);
    if (offset_at(moved(local, -offset)) == offset) return local - offset;
  }
  std::int32_t standard = 0;
  std::int32_t saving = 0;
  UErrorCode status = U_ZERO_ERROR;
  region_->rules->getOffsetFromLocal(icu_time(local), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER, standard, saving,
                                     status);
  return moved(local, -(standard + saving) * micros_per_milli);
}

const TimeZone& session_zone() { return current_zone != nullptr ? *current_zone : TimeZone::utc(); }

ZoneScope::ZoneScope(const TimeZone& zone) : outer_(std::exchange(current_zone, &zone)) {}

ZoneScope::~ZoneScope() { current_zone = outer_; }

}  // namespace rowcall::sql
