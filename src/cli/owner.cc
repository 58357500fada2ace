#include "cli/owner.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <sys/socket.h>

#include "base/finally.h"
#include "cli/commands.h"
#include "cli/guest_protocol.h"
#include "cli/task_server.h"

namespace rowcall::cli {

using namespace std::chrono_literals;

Owner::Owner(const service::Home& home, Descriptor lock, std::vector<fs::path> socket_folders)
    : lock_(std::move(lock)), service_(home), doorway_(service_.home(), lock_, std::move(socket_folders)) {
  offer_task_servers(service_);
  doorkeeper_ = std::jthread([this] { welcome_guests(); });
}

Owner::~Owner() {
  std::unique_lock lock(mutex_);
  close_door();
  dismiss_prompts();
  changed_.wait_for(lock, 200ms, [this] { return count_guests() == 0; });
  const auto is_packing = [](const Guest& each) { return each.console != nullptr && each.console->is_handing_over(); };
  changed_.wait_for(lock, 30s, [&] { return std::ranges::none_of(guests_, is_packing); });
  for (const Guest& guest : guests_) shutdown(guest.socket.get(), SHUT_RDWR);
}

void Owner::see_guests_out(Console& console) {
  console.flush();
  console.carry_on();
  std::unique_lock lock(mutex_);
  const auto await_all = [&](auto patience) {
    dismiss_prompts();
    return changed_.wait_for(lock, patience, [this] { return count_guests() == 0; });
  };
  // Most guests are gone in a moment, and need no mention.
  if (!await_all(200ms)) {
    console.note(fmt::format("This command is done. It stays to finish the work of {} on this home.",
                             counted(std::ssize(guests_), "other command")));
    while (!console.interruption().stop_requested() && !await_all(100ms)) {
    }
    if (count_guests() > 0)
      console.note("Press Ctrl-C again to leave now. `rowcall resume` would then finish their runs.");
    while (!await_all(100ms)) {
    }
  }
  close_door();
}

bool Owner::await_server(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // The server asks again and again.
  while (changed_.wait(lock, stop, [this] { return std::exchange(is_wanted_, false); })) {
    if (count_busy_guests() > 0) continue;
    close_door();
    dismiss_prompts();
    changed_.wait(lock, [this] { return count_guests() == 0; });
    return true;
  }
  return false;
}

void Owner::welcome_guests() {
  constexpr int look_interval_ms = 500;
  while (true) {
    const auto start = std::chrono::steady_clock::now();
    Descriptor socket = doorway_.accept(look_interval_ms);
    std::unique_lock lock(mutex_);
    if (is_closed_) return;
    if (socket) {
      if (is_same_user(socket.get())) welcome(std::move(socket));
      continue;
    }
    service_.takes_guests = doorway_.keep_open();
    // If it is out of descriptors, the guest waits in the socket's queue.
    changed_.wait_until(lock, start + 50ms, [this] { return is_closed_; });
  }
}

void Owner::welcome(Descriptor socket) {
  count_guests();
  Guest& guest = guests_.emplace_back();
  guest.socket = std::move(socket);
  try {
    guest.thread = std::jthread([this, &guest] {
      serve(guest);
      shutdown(guest.socket.get(), SHUT_RDWR);
      const std::scoped_lock leaving(mutex_);
      guest.has_left = true;
      changed_.notify_all();
    });
  } catch (const std::system_error&) {
    guests_.pop_back();  // It has not been greeted, so it comes again.
  }
}

void Owner::serve(Guest& guest) try {
  const int socket = guest.socket.get();
  const auto visit = send_message(socket, Word::welcome, protocol_version) ? receive_visit(socket) : std::nullopt;
  if (!visit) return;
  const auto options = std::get<Options>(parse_options(visit->invocation.arguments));
  if (options.command == "serve") {
    const std::scoped_lock lock(mutex_);
    is_wanted_ = guest.is_server = true;
    return;
  }
  RemoteConsole console(socket, visit->terminal);
  const auto show = [&](RemoteConsole* shown) {
    const std::scoped_lock lock(mutex_);
    guest.console = shown;
    if (is_closed_) dismiss_prompts();
  };
  show(&console);
  const Finally leaving([&] { show(nullptr); });
  const int status = reporting_errors(
      console, [&] { return carry_out({visit->invocation, options, console, service_.home(), &service_}); });
  send_message(socket, Word::exit, std::to_string(status));
} catch (const std::exception& failure) {
  send_message(guest.socket.get(), Word::err, "error: " + describe(problem_of(failure)) + "\n");
  send_message(guest.socket.get(), Word::exit, std::to_string(exit_failure));
}

std::size_t Owner::count_guests() {
  std::erase_if(guests_, [](const Guest& guest) { return guest.has_left; });
  return guests_.size();
}

std::size_t Owner::count_busy_guests() {
  return std::ranges::count_if(guests_, [](const Guest& guest) {
    return !guest.has_left && !guest.is_server && (guest.console == nullptr || !guest.console->awaits_line());
  });
}

void Owner::dismiss_prompts() {
  for (const Guest& guest : guests_) {
    if (guest.console != nullptr) guest.console->dismiss();
  }
}

void Owner::close_door() {
  if (std::exchange(is_closed_, true)) return;
  doorway_.close();
  changed_.notify_all();
}

}  // namespace rowcall::cli
