#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace rowcall {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// False, with errno set, if not everything could be written.
bool write_all(int descriptor, std::string_view bytes);

// A message on a local stream socket: its length as four little-endian bytes, then its bytes.
// Sending gives false, and receiving nothing, once the other side has gone.
bool send_frame(int socket, std::string_view payload);
std::optional<std::string> receive_frame(int socket);

}  // namespace rowcall
