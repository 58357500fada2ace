// libFuzzer's target. The lines of an input are an expression, a time zone, and bytes that choose a time.

#include <cstdint>

#include "base/error.h"
#include "base/text.h"
#include "model/cron.h"

namespace rowcall::model {
namespace {

// From 1970 until after the last year.
Millis time_of(std::string_view bytes) {
  constexpr Millis end = 7'300'000'000'000;
  Millis time = 0;
  for (const char byte : bytes) time = (time * 256 + static_cast<unsigned char>(byte)) % end;
  return time;
}

void check_firings(const Cron& cron, Millis time) {
  const std::optional<Millis> first = cron.next_after(time);
  if (!first) return;
  INVARIANT(*first > time && *first % 1000 == 0);
  // No firing is seen from one time and missed from another.
  INVARIANT(cron.next_after(*first - 1) == first);
  INVARIANT(cron.next_after(time + (*first - time) / 2) == first);
  const std::optional<Millis> second = cron.next_after(*first);
  if (!second) return;
  INVARIANT(*second > *first);
  INVARIANT(cron.latest_until(*second - 1, *first) == *first);
  INVARIANT(cron.latest_until(*second, *first) == *second);
}

}  // namespace
}  // namespace rowcall::model

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rowcall;
  std::vector<std::string> lines = split({reinterpret_cast<const char*>(bytes), size}, '\n');
  lines.resize(3);
  const TimeZone* named = TimeZone::find(lines[1]);
  const TimeZone& zone = named != nullptr ? *named : TimeZone::named("America/New_York");
  std::optional<model::Cron> cron;
  try {
    cron.emplace(lines[0], zone);
  } catch (const Error& error) {
    INVARIANT(error.problem().code == "INVALID_CRON");
    return 0;
  }
  const Millis time = model::time_of(lines[2]);
  model::check_firings(*cron, time);
  // Chance alone would seldom come near a change of the clocks.
  const Millis change = zone.next_change(time * 1000) / 1000;
  if (change - time < Millis{366} * 86'400'000)
    model::check_firings(*cron, std::max<Millis>(change - 3'600'000 + time % 7'200'000, 0));
  return 0;
}
