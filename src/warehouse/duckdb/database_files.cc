#include "warehouse/duckdb/database_files.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/error.h"

namespace rowcall::warehouse {
namespace {

std::int64_t size_of(const fs::path& file) {
  std::error_code missing;
  const std::uintmax_t bytes = fs::file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(bytes);
}

void copy_start(int from, const fs::path& to, std::int64_t bytes) {
  const Descriptor copy(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!copy) throw system_failure("write " + to.string());
  for (off_t done = 0; done < bytes;) {
    if (sendfile(copy.get(), from, &done, bytes - done) <= 0) throw system_failure("write " + to.string());
  }
  if (fsync(copy.get()) != 0) throw system_failure("write " + to.string());
}

}  // namespace

DatabaseFiles::DatabaseFiles(const fs::path& file)
    : file_(fs::absolute(file)), descriptor_(open(file_.c_str(), O_RDONLY | O_CLOEXEC)) {}

std::int64_t DatabaseFiles::bytes() const { return size_of(file_); }

std::int64_t DatabaseFiles::log_bytes() const { return size_of(log()); }

bool DatabaseFiles::is_short_of_room() const {
  constexpr std::uintmax_t enough = std::uintmax_t{256} << 20;
  std::error_code unknown;
  return fs::space(file_, unknown).available < enough;
}

void DatabaseFiles::cut_at(std::int64_t bytes) const {
  if (size_of(file_) > bytes && truncate(file_.c_str(), bytes) != 0) throw system_failure("shorten " + file_.string());
}

void DatabaseFiles::remove_spilled() const {
  std::error_code stays;
  fs::remove_all(file_.native() + ".tmp", stays);
}

void DatabaseFiles::sync() const {
  if (descriptor_ && fdatasync(descriptor_.get()) != 0) throw system_failure("sync " + file_.string());
}

void DatabaseFiles::copy_to(const fs::path& folder, std::int64_t log_bytes) const {
  copy_start(descriptor_.get(), folder / file_.filename(), bytes());
  if (log_bytes == 0) return;
  const Descriptor opened(open(log().c_str(), O_RDONLY | O_CLOEXEC));
  copy_start(opened.get(), folder / log().filename(), log_bytes);
}

}  // namespace rowcall::warehouse
