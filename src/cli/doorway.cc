#include "cli/doorway.h"

#include <random>

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/guest_protocol.h"

namespace rowcall::cli {

Doorway::Doorway(const service::Home& home, const Descriptor& lock, std::vector<fs::path> folders)
    : home_(home), lock_(lock), folders_(std::move(folders)) {
  std::error_code ignored;
  // Left by an owner that crashed. A copied home names the original's socket, which may well be in use.
  if (const std::string old = home.owner_address(); fs::is_socket(old, ignored) && !connect_to(old))
    fs::remove(old, ignored);
  open();
}

void Doorway::open() {
  std::random_device random;
  std::string address;
  for (const fs::path& folder : folders_) {
    address = folder / fmt::format("rowcall-{:08x}{:08x}.socket", random(), random());
    Descriptor listener = listen_at(address);
    if (!listener) continue;
    try {
      home_.publish_owner_address(lock_, address);
    } catch (const Error&) {
      unlink(address.c_str());
      throw;
    }
    address_ = std::move(address);
    listener_ = std::move(listener);
    return;
  }
  throw system_failure("make the socket " + address);
}

Descriptor Doorway::accept(int timeout_ms) const {
  pollfd knock{listener_.get(), POLLIN};
  if (poll(&knock, 1, timeout_ms) <= 0) return {};
  return Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

bool Doorway::keep_open() {
  if (std::error_code missing; fs::is_socket(address_, missing)) return true;
  try {
    open();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Doorway::close() const {
  unlink(address_.c_str());
  shutdown(listener_.get(), SHUT_RDWR);
}

}  // namespace rowcall::cli
