#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/resolver.h"
#include "sql/values/time_zone.h"

namespace rowcall::sql {

void Resolver::statement(const SetTimeZone& set) {
  if (TimeZone::find(set.name) == nullptr) {
    throw Fault(offset_, "INVALID_CONF_VALUE.TIME_ZONE",
                fmt::format("There is no time zone '{}'.", first_characters(set.name, 100)),
                "Write a region such as Europe/Paris, or an offset such as +02:00.");
  }
  plan_.change_session = [name = set.name](SessionState& session, const auto&) { session.time_zone = name; };
}

}  // namespace rowcall::sql
