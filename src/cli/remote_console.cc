#include "cli/remote_console.h"

#include <sys/socket.h>

#include "cli/guest_protocol.h"

namespace rowcall::cli {

RemoteConsole::RemoteConsole(int socket, Terminal terminal)
    : Console(terminal), socket_(socket), listener_([this] { listen(); }) {}

RemoteConsole::~RemoteConsole() { shutdown(socket_, SHUT_RD); }

bool RemoteConsole::write(Stream stream, std::string_view text) {
  return send_message(socket_, stream == Stream::out ? Word::out : Word::err, text);
}

std::optional<TypedLine> RemoteConsole::read_line(std::string_view prompt, Patience patience) {
  send_message(socket_, Word::ask, prompt);
  std::unique_lock lock(mutex_);
  is_asking_ = patience == Patience::gives_way;
  answered_.wait(lock, [this] { return line_ || input_has_ended_ || (is_asking_ && is_dismissed_); });
  is_asking_ = false;
  is_handing_over_ = !line_ && !input_has_ended_;
  if (is_handing_over_) return TypedLine{.is_dismissal = true};
  return std::exchange(line_, std::nullopt);
}

bool RemoteConsole::awaits_line() {
  const std::scoped_lock lock(mutex_);
  return is_asking_ && !line_;
}

void RemoteConsole::dismiss() {
  const std::scoped_lock lock(mutex_);
  is_dismissed_ = true;
  answered_.notify_one();
}

void RemoteConsole::hand_over(std::string_view state) { send_message(socket_, Word::hand_over, state); }

void RemoteConsole::listen() {
  while (auto message = receive_message(socket_)) {
    if (message->word == Word::interrupt) {
      interrupt();
      continue;
    }
    const std::scoped_lock lock(mutex_);
    input_has_ended_ = message->word == Word::end_of_input;  // A run goes on after that, and may still be interrupted.
    if (!input_has_ended_) line_ = {std::move(message->text), message->word == Word::line_abandoned};
    answered_.notify_one();
  }
  const std::scoped_lock lock(mutex_);
  input_has_ended_ = true;
  answered_.notify_one();
}

}  // namespace rowcall::cli
