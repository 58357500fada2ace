#include "warehouse/files/arrivals.h"

#include <algorithm>

#include <sys/stat.h>

#include "base/open_writers.h"
#include "base/pause.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/overwriting.h"

namespace rowcall::warehouse {
namespace {

bool is_named(const DataFile& file, const sql::FileRequest& request) {
  const auto names_it = [&](const std::string& path) { return path.ends_with("/" + file.entry.name); };
  return names_it(request.path) || std::ranges::any_of(request.paths, names_it);
}

class Inspector {
 public:
  Inspector(const sql::FileRequest& request, const KnownFiles& known, const std::stop_token& stop)
      : request_(request), known_(known), stop_(stop) {}

  // In cloud storage a file shows only once it is whole. Code that names a file may know better, unless it loads it for
  // good.
  bool is_unfinished(const DataFile& file) const {
    if (file.location.folder.store() != nullptr) return false;
    const bool is_load =
        request_.reader == sql::FileRequest::Reader::copy_into || request_.stream != sql::FileRequest::Stream::none;
    const Millis changed_at = std::min(file.entry.modified_time, listed_at_);
    if (!is_load && (is_named(file, request_) || changed_at + quiet_ms(OpenWriters::unknown) < listed_at_))
      return false;
    const Look look = look_at(file);
    if (look.is_unfinished() || !is_load || look.was_put_in_place) return look.is_unfinished();
    const Millis wait_ms = changed_at + quiet_ms(look.writers) - now_ms();
    if (wait_ms <= 0 || is_made_by_a_write(file.entry.name) ||
        known_.is_own(file.location.folder.root() / file.location.path))
      return false;
    if (!pause_for(wait_ms, stop_)) throw canceled();
    return look_at(file).is_unfinished();
  }

 private:
  struct Look {
    OpenWriters writers = OpenWriters::none;
    bool has_grown = false;
    bool was_put_in_place = false;  // It was renamed, or given its times, after its last write.

    bool is_unfinished() const { return writers == OpenWriters::some || has_grown; }
  };

  static Look look_at(const DataFile& file) try {
    const auto [descriptor, entry] = file.location.folder.open(file.location.path);
    struct stat status{};
    fstat(descriptor.get(), &status);
    return {open_writers(descriptor.get()), entry.size != file.entry.size,
            std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
                std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
  } catch (const Error&) {
    return {};  // Reading it gives the better message.
  }

  const sql::FileRequest& request_;
  const KnownFiles& known_;
  const std::stop_token& stop_;
  const Millis listed_at_ = now_ms();
};

}  // namespace

void keep_new_and_complete(std::vector<DataFile>& files, const sql::FileRequest& request, const KnownFiles& known,
                           sql::FoundFiles& found, const std::stop_token& stop) {
  const Inspector inspector(request, known, stop);
  std::vector<DataFile> kept;
  for (DataFile& file : files) {
    sql::FoundFiles::File now{file.location.shown(), file.entry.size, file.entry.modified_time};
    if (const auto then = known.loaded.find(now.path); then != known.loaded.end()) {
      const auto& [path, size, modified_ms] = then->second;
      if (size >= 0 && (size != now.size || modified_ms != now.modified_ms)) found.changed.push_back(path);
    } else if (inspector.is_unfinished(file)) {
      found.unfinished.push_back(std::move(now.path));
    } else {
      found.files.push_back(std::move(now));
      kept.push_back(std::move(file));
    }
  }
  files = std::move(kept);
}

}  // namespace rowcall::warehouse
