#include "cli/owner.h"

#include <algorithm>
#include <chrono>
#include <random>

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/guest_protocol.h"
#include "cli/remote_console.h"

namespace rowcall::cli {

using namespace std::chrono_literals;

Owner::Owner(const service::Home& home, Descriptor lock, const std::vector<fs::path>& socket_folders)
    : lock_(std::move(lock)), service_(home) {
  std::error_code ignored;
  // Left by an owner that crashed. A copied home names the original's socket, which may well be in use.
  if (const std::string old = home.owner_address(); fs::is_socket(old, ignored) && !connect_to(old)) {
    fs::remove(old, ignored);
  }
  std::random_device random;
  for (const fs::path& folder : socket_folders) {
    address_ = folder / fmt::format("rowcall-{:08x}{:08x}.socket", random(), random());
    listener_ = listen_at(address_);
    if (listener_) break;
  }
  if (!listener_) throw system_failure("make the socket " + address_);
  try {
    home.publish_owner_address(lock_, address_);
  } catch (const Error&) {
    fs::remove(address_, ignored);
    throw;
  }
  doorkeeper_ = std::jthread([this] { welcome_guests(); });
}

Owner::~Owner() {
  const std::scoped_lock lock(mutex_);
  close_door();
  for (const Guest& guest : guests_) shutdown(guest.socket.get(), SHUT_RDWR);
}

void Owner::see_guests_out(Console& console) {
  console.flush();
  console.carry_on();
  std::unique_lock lock(mutex_);
  const auto is_alone = [this] { return count_guests() == 0; };
  // Most guests are gone in a moment, and need no mention.
  if (!guest_left_.wait_for(lock, 200ms, is_alone)) {
    console.note(fmt::format("This command is done. It stays to finish the work of {} on this home.",
                             counted(std::ssize(guests_), "other command")));
    while (!console.interruption().stop_requested() && !guest_left_.wait_for(lock, 100ms, is_alone)) {
    }
    if (!is_alone()) console.note("Press Ctrl-C again to leave now. `rowcall resume` would then finish their runs.");
    guest_left_.wait(lock, is_alone);
  }
  close_door();
}

void Owner::welcome_guests() {
  while (true) {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    std::unique_lock lock(mutex_);
    if (is_closed_) return;
    if (!socket) {  // Out of descriptors, most likely. The guest waits in the socket's queue.
      guest_left_.wait_for(lock, 50ms);
      continue;
    }
    if (!is_same_user(socket.get())) continue;
    count_guests();
    Guest& guest = guests_.emplace_back();
    guest.socket = std::move(socket);
    guest.thread = std::jthread([this, &guest] {
      serve(guest.socket.get());
      shutdown(guest.socket.get(), SHUT_RDWR);
      const std::scoped_lock leaving(mutex_);
      guest.has_left = true;
      guest_left_.notify_all();
    });
  }
}

void Owner::serve(int socket) {
  const auto visit = send_message(socket, Word::welcome, protocol_version) ? receive_visit(socket) : std::nullopt;
  if (!visit) return;
  RemoteConsole console(socket, visit->terminal);
  const int status = reporting_errors(console, [&] {
    const auto options = std::get<Options>(parse_options(visit->invocation.arguments));
    return carry_out({visit->invocation, options, console, service_.home(), &service_});
  });
  send_message(socket, Word::exit, std::to_string(status));
}

std::size_t Owner::count_guests() {
  std::erase_if(guests_, [](const Guest& guest) { return guest.has_left; });
  return guests_.size();
}

void Owner::close_door() {
  if (std::exchange(is_closed_, true)) return;
  unlink(address_.c_str());
  shutdown(listener_.get(), SHUT_RDWR);
}

}  // namespace rowcall::cli
