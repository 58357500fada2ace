// For the test of power cuts alone. Whatever is synced below $ROWCALL_TEST_DISK/live is copied to .../synced: a file's
// content, or a folder's entries. From those, tests/power_cuts.py makes what the least forgiving disk would have kept.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

// With its birth, since an inode's number comes again.
std::string identity(int folder, const char* name) {
  struct statx status{};
  if (statx(folder, name, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &status) != 0)
    return "gone";
  return (S_ISDIR(status.stx_mode) ? "folder-" : "file-") + std::to_string(status.stx_ino) + "-" +
         std::to_string(status.stx_btime.tv_sec) + "-" + std::to_string(status.stx_btime.tv_nsec);
}

void copy_content(int descriptor, const fs::path& link, const fs::path& copy) {
  // Closing another descriptor of a file drops the process's locks on it. One that is only written has none.
  const bool is_readable = (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY;
  const int from = is_readable ? descriptor : open(link.c_str(), O_RDONLY | O_CLOEXEC);
  const int to = open(copy.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  for (off_t done = 0; sendfile(to, from, &done, std::size_t{1} << 24) > 0;) {
  }
  close(to);
  if (!is_readable) close(from);
}

int keep(int descriptor) try {
  static const fs::path disk = std::getenv("ROWCALL_TEST_DISK");
  const fs::path link = "/proc/self/fd/" + std::to_string(descriptor);
  const fs::path path = fs::read_symlink(link);
  if (!path.native().starts_with((disk / "live").native())) return 0;
  const int turn = open((disk / "synced").c_str(), O_RDONLY | O_CLOEXEC);
  flock(turn, LOCK_EX);
  const fs::path draft = disk / "draft";
  if (fs::is_directory(link)) {
    std::ofstream listing(draft);
    for (const fs::directory_entry& entry : fs::directory_iterator(link))
      listing << identity(descriptor, entry.path().filename().c_str()) << ' ' << entry.path().filename().native()
              << '\n';
  } else {
    copy_content(descriptor, link, draft);
  }
  fs::rename(draft, disk / "synced" / (path == disk / "live" ? "folder-root" : identity(descriptor, "")));
  close(turn);
  return 0;
} catch (const std::exception&) {
  std::abort();
}

}  // namespace

extern "C" int fsync(int fd) { return keep(fd); }
extern "C" int fdatasync(int fildes) { return keep(fildes); }
