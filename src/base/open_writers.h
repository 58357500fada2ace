#pragma once

#include "base/time.h"

namespace rowcall {

enum class OpenWriters { none, some, unknown };

// Whether any process of this machine has the file open for writing. The kernel tells only the file's owner, and only
// on some file systems. The descriptor must be for reading alone.
OpenWriters open_writers(int descriptor);

// For how long a file must have stayed as it is to count as complete. A sender may open it anew for each piece.
constexpr Millis quiet_ms(OpenWriters writers) { return writers == OpenWriters::none ? 3000 : 15'000; }

}  // namespace rowcall
