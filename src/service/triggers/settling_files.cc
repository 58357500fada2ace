#include "service/triggers/settling_files.h"

#include <fcntl.h>

#include "base/descriptor.h"
#include "base/open_writers.h"

namespace rowcall::service {

TextMap SettlingFiles::complete_among(const TextMap& arrivals, const fs::path& folder, Millis now) {
  std::erase_if(seen_, [&](const auto& each) { return !arrivals.contains(each.first); });
  TextMap complete;
  for (const auto& [name, mark] : arrivals) {
    Seen& seen = seen_[name];
    if (seen.mark != mark || seen.since > now) seen = {mark, now};
    if (now < seen.since + quiet_ms(OpenWriters::none)) continue;
    const Descriptor file(open((folder.native() + name).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    const OpenWriters writers = file ? open_writers(file.get()) : OpenWriters::unknown;
    if (writers != OpenWriters::some && now >= seen.since + quiet_ms(writers)) complete[name] = mark;
  }
  return complete;
}

}  // namespace rowcall::service
