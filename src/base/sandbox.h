#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace rowcall {

// What a confined program sees of this machine: its network, the system's programs, our Python and these folders, each
// at its own path. It has processes and a /tmp of its own. bubblewrap sets that up in the kernel's namespaces.
struct Sandbox {
  // The words that go before the program's. Of two folders around a file, the inner one counts.
  std::vector<std::string> command() const;

  std::vector<fs::path> readable;
  std::vector<fs::path> writable;
  std::vector<fs::path> hidden;  // Empty and read-only, so that no write there seems to succeed.
};

// Throws Error CANNOT_CONFINE, which says why, if this machine gives no sandbox.
void check_can_confine();

}  // namespace rowcall
