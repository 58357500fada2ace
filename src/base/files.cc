#include "base/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace rowcall {

std::string read_bytes(const fs::path& file) {
  const auto failure = [&] {
    return Error(errno == ENOENT ? "FILE_NOT_FOUND" : "IO_ERROR",
                 "cannot read the file: " + std::generic_category().message(errno), {file.string()});
  };
  const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!source) throw failure();
  std::string bytes;
  char block[65536];
  while (const ssize_t size = read(source.get(), block, sizeof block)) {
    if (size < 0) throw failure();
    bytes.append(block, size);
    if (bytes.size() > limits::file_bytes) {
      throw Error("LIMIT_EXCEEDED",
                  fmt::format("the file is larger than the limit of {} MiB", limits::file_bytes / limits::mebibyte),
                  {file.string()});
    }
  }
  return bytes;
}

std::string clean_text(std::string bytes, const std::string& name) {
  const std::size_t valid = std::min(valid_utf8_length(bytes), bytes.find('\0'));
  if (valid < bytes.size()) {
    const auto line = static_cast<int>(1 + std::ranges::count(std::string_view(bytes).substr(0, valid), '\n'));
    throw Error("INVALID_ENCODING", "the file is not UTF-8 text", {name, line}, "save it with the encoding UTF-8");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::size_t kept = 0;
  for (std::size_t i = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    bytes[kept++] = bytes[i] == '\r' ? '\n' : bytes[i];
  }
  bytes.resize(kept);
  return bytes;
}

std::string read_text_file(const fs::path& file) { return clean_text(read_bytes(file), file.string()); }

void write_file(const fs::path& file, std::string_view bytes) {
  const fs::path folder = fs::absolute(file).parent_path();
  fs::create_directories(folder);
  const fs::path draft = folder / fmt::format(".rowcall-draft-{}", gettid());
  const Descriptor target(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!target || !write_all(target.get(), bytes) || fsync(target.get()) != 0 ||
      rename(draft.c_str(), file.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    throw system_failure("write " + file.string());
  }
  sync_path(folder);
}

void sync_path(const fs::path& path) {
  const Descriptor opened(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened || fsync(opened.get()) != 0) throw system_failure("sync " + path.string());
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "rowcall-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw system_failure("create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace rowcall
