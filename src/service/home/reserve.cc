#include "service/home/reserve.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"

namespace rowcall::service {

void tend_reserve(const Home& home) {
  constexpr std::uintmax_t reserve_bytes = 4 * limits::mebibyte;
  constexpr std::uintmax_t full_bytes = limits::mebibyte / 2;
  constexpr std::uintmax_t low_bytes = 1024 * limits::mebibyte;
  const fs::path file = home.folder() / "reserve";
  std::error_code unknown;
  const std::uintmax_t available = fs::space(home.folder(), unknown).available;
  if (available < full_bytes) {
    unlink(file.c_str());
  } else if (available > 3 * reserve_bytes && available < low_bytes) {
    const Descriptor made(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (made && posix_fallocate(made.get(), 0, reserve_bytes) != 0) unlink(file.c_str());
  }
}

}  // namespace rowcall::service
