#pragma once

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "base/time.h"

namespace rowcall::service {

// Tells which of a watched folder's new files are complete. In cloud storage a file shows only once it is whole, but
// here it may be on its way through a copy.
class SettlingFiles {
 public:
  // `arrivals` has the mark of each new file, by its path inside the folder.
  TextMap complete_among(const TextMap& arrivals, const fs::path& folder, Millis now);

 private:
  struct Seen {
    std::string mark;
    Millis since = 0;
  };

  std::map<std::string, Seen> seen_;
};

}  // namespace rowcall::service
