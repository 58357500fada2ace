#include "api/results/spool.h"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"

namespace rowcall::api {
namespace {

constexpr std::size_t memory_bytes_max = 32'768;
constexpr std::size_t spared_disk_bytes = 64 * limits::mebibyte;

Descriptor nameless_file(const fs::path& folder) {
  fs::create_directories(folder);
  std::string name = folder / "result-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (!file) throw system_failure("keep a result in " + folder.string());
  unlink(name.c_str());
  return file;
}

}  // namespace

void Spool::append(std::string_view bytes) {
  size_ += bytes.size();
  if (size_ <= memory_bytes_max) return void(memory_.append(bytes));
  if (!file_) {
    file_ = nameless_file(folder_);
    write(std::exchange(memory_, {}));
  }
  write(bytes);
}

void Spool::write(std::string_view bytes) {
  if (fs::space(folder_).available < spared_disk_bytes + bytes.size())
    throw Error("LIMIT_EXCEEDED", "the server's disk has no room for the result", {}, "ask for fewer rows");
  if (!write_all(file_.get(), bytes)) throw system_failure("keep a result in " + folder_.string());
}

std::string Spool::read(std::size_t offset, std::size_t count) const {
  if (!file_) return memory_.substr(offset, count);
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(file_.get(), &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got <= 0) throw system_failure("read a result in " + folder_.string());
    done += got;
  }
  return bytes;
}

}  // namespace rowcall::api
