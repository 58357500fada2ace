#include "base/descriptor.h"

#include <bit>
#include <cerrno>
#include <cstdint>
#include <limits>

#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"

namespace rowcall {
namespace {

static_assert(std::endian::native == std::endian::little, "frame lengths are sent as they lie in memory");

// Repeats a read or a write until `size` bytes have moved.
template <typename Byte, typename Move>
bool move_all(Byte* bytes, std::size_t size, Move move) {
  while (size > 0) {
    const ssize_t moved = move(bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool write_all(int descriptor, std::string_view bytes) {
  return move_all(bytes.begin(), bytes.size(), [=](const char* at, auto size) { return write(descriptor, at, size); });
}

bool send_frame(int socket, std::string_view payload) {
  if (payload.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw Error("LIMIT_EXCEEDED", "a message between Rowcall's processes is over the limit of 4 GiB");
  }
  const auto length = static_cast<std::uint32_t>(payload.size());
  std::string frame(reinterpret_cast<const char*>(&length), sizeof length);
  frame += payload;
  return move_all(frame.data(), frame.size(),
                  [=](char* at, auto size) { return send(socket, at, size, MSG_NOSIGNAL); });
}

std::optional<std::string> receive_frame(int socket) {
  const auto receive = [=](char* at, auto size) { return read(socket, at, size); };
  std::uint32_t length = 0;
  if (!move_all(reinterpret_cast<char*>(&length), sizeof length, receive)) return std::nullopt;
  std::string payload(length, '\0');
  if (!move_all(payload.data(), payload.size(), receive)) return std::nullopt;
  return payload;
}

}  // namespace rowcall
