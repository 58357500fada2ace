#pragma once

#include <cstdint>
#include <string>

namespace rowcall {

// Milliseconds: a span, or an instant counted from 1970 UTC. The Jobs API and the run store use the same unit.
using Millis = std::int64_t;

Millis now_ms();
std::int64_t now_micros();

// "2026-01-31 09:30:00" in the machine's time zone.
std::string format_local_time(Millis instant);
// "12 ms", "3.4 s", "2m 05s", "1h 02m".
std::string format_duration(Millis span);

}  // namespace rowcall
