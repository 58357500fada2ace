#include "cli/guest.h"

#include <array>
#include <cerrno>
#include <functional>
#include <mutex>

#include <poll.h>
#include <sys/socket.h>

#include "cli/guest_protocol.h"
#include "cli/options.h"

namespace rowcall::cli {
namespace {

Error owner_problem(const service::Home& home, std::string code, std::string message, std::string hint) {
  return {std::move(code), std::move(message), {home.folder().string()}, std::move(hint)};
}

// An owner that is suspended still has its socket, and says nothing.
void await_answer(int socket, Console& console) {
  constexpr int step_ms = 100;
  constexpr int patience_ms = 3000;
  pollfd answer{socket, POLLIN};
  for (int waited_ms = 0; poll(&answer, 1, step_ms) <= 0; waited_ms += step_ms) {
    if (console.interruption().stop_requested()) throw Error("CANCELED", "cancelled before the command began");
    if (waited_ms == patience_ms) console.note("Waiting for the rowcall that owns this home. Is it suspended?");
  }
}

class Guest {
 public:
  Guest(int socket, Console& console, Luggage& luggage, const PythonLink* python)
      : socket_(socket), console_(console), luggage_(luggage), python_(python) {
    pass_on_interruption();
  }

  std::optional<int> attend() {
    while (const auto message = receive_message(socket_)) {
      if (message->word == Word::exit) return std::stoi(message->text);
      if (message->word == Word::hand_over) {
        if (python_ != nullptr) last_line_ = next_request();
        luggage_ = {message->text, last_line_};
        return last_line_ ? std::nullopt : std::optional(exit_success);
      }
      if (message->word == Word::ask) {
        python_ != nullptr ? announce_request() : answer(message->text);
      } else if (message->word == Word::err) {
        console_.err(message->text);
      } else {
        console_.out(message->text);
        console_.flush();
      }
    }
    return std::nullopt;
  }

 private:
  void say(Word word, std::string_view text = "") {
    const std::scoped_lock lock(mutex_);
    send_message(socket_, word, text);
  }

  void answer(const std::string& prompt) {
    console_.carry_on();
    pass_on_interruption();
    const auto& line = last_line_ = luggage_.line ? std::exchange(luggage_.line, std::nullopt) : console_.ask(prompt);
    if (!line) return say(Word::end_of_input);
    say(line->is_abandoned ? Word::line_abandoned : Word::line, line->text);
  }

  // It listens to the owner too, which must not wait for Python to take a large session off its hands.
  void announce_request() {
    luggage_.line.reset();
    std::array<pollfd, 2> ends{{{socket_, POLLIN}, {python_->socket.get(), POLLIN}}};
    while (poll(ends.data(), ends.size(), -1) < 0 && errno == EINTR) {
    }
    if (ends[0].revents == 0) say(Word::line);
  }

  // Waits for one, and leaves it unread. Nothing if Python has ended.
  std::optional<TypedLine> next_request() const {
    char byte = 0;
    ssize_t size = 0;
    while ((size = recv(python_->socket.get(), &byte, 1, MSG_PEEK)) < 0 && errno == EINTR) {
    }
    return size > 0 ? std::optional(TypedLine{}) : std::nullopt;
  }

  void pass_on_interruption() {
    on_interruption_.emplace(console_.interruption(), [this] { say(Word::interrupt); });
  }

  int socket_;
  Console& console_;
  Luggage& luggage_;
  const PythonLink* python_;
  std::optional<TypedLine> last_line_;
  std::mutex mutex_;
  std::optional<std::stop_callback<std::function<void()>>> on_interruption_;
};

}  // namespace

std::optional<int> visit_owner(const service::Home& home, Invocation invocation, Console& console, Luggage& luggage) {
  const Descriptor socket = connect_to(home.owner_address());
  if (socket ? !is_same_user(socket.get()) : errno == EACCES) {
    throw owner_problem(home, "HOME_IN_USE", "another user's rowcall is using this home",
                        "run this command as that user, or use another --home");
  }
  if (!socket) return std::nullopt;
  await_answer(socket.get(), console);
  const auto welcome = receive_message(socket.get());
  if (!welcome) return std::nullopt;
  if (welcome->text != protocol_version) {
    throw owner_problem(home, "HOME_IN_USE", "another version of Rowcall is using this home",
                        "use that version, or wait until it has finished");
  }
  invocation.handed_over = luggage.state;
  if (!send_visit(socket.get(), invocation, console.terminal())) return std::nullopt;
  if (const auto status = Guest(socket.get(), console, luggage, invocation.python_link.get()).attend();
      status || luggage.line)
    return status;
  // An owner that has only hung up then stops its statement.
  if (invocation.python_link) shutdown(invocation.python_link->socket.get(), SHUT_RDWR);
  throw owner_problem(home, "OWNER_LOST", "the rowcall process that owned this home died before this command ended",
                      "what was committed is kept; `rowcall resume` finishes any interrupted run");
}

bool announce_server(const service::Home& home) {
  const Descriptor socket = connect_to(home.owner_address());
  if (!socket) return errno != ENOENT && errno != ECONNREFUSED;
  constexpr int patience_ms = 200;
  pollfd answer{socket.get(), POLLIN};
  const auto welcome = poll(&answer, 1, patience_ms) > 0 ? receive_message(socket.get()) : std::nullopt;
  if (welcome && welcome->text == protocol_version) send_visit(socket.get(), {{"serve"}}, {});
  return true;
}

}  // namespace rowcall::cli
