#include "sql/values/session_zone.h"

#include <utility>

namespace rowcall::sql {
namespace {

thread_local const TimeZone* current_zone = nullptr;

}  // namespace

const TimeZone& session_zone() { return current_zone != nullptr ? *current_zone : TimeZone::utc(); }

ZoneScope::ZoneScope(const TimeZone& zone) : outer_(std::exchange(current_zone, &zone)) {}

ZoneScope::~ZoneScope() { current_zone = outer_; }

}  // namespace rowcall::sql
