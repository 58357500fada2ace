#include "base/open_writers.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/vfs.h>

namespace rowcall {

OpenWriters open_writers(int descriptor) {
  // On a file system of the network, the answer says only whether the server has delegated the file to us.
  struct statfs system{};
  fstatfs(descriptor, &system);
  constexpr std::array<unsigned, 4> nfs_cifs_smb2_fuse{0x6969, 0xFF534D42, 0xFE534D42, 0x65735546};
  if (std::ranges::count(nfs_cifs_smb2_fuse, static_cast<unsigned>(system.f_type)) > 0) return OpenWriters::unknown;
  // A writer that comes during the lease raises a signal. This one does nothing by default.
  fcntl(descriptor, F_SETSIG, SIGURG);
  if (fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? OpenWriters::some : OpenWriters::unknown;
  fcntl(descriptor, F_SETLEASE, F_UNLCK);
  return OpenWriters::none;
}

}  // namespace rowcall
