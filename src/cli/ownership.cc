#include "cli/ownership.h"

#include <chrono>
#include <thread>

#include <sys/resource.h>
#include <sys/socket.h>

#include "cli/commands.h"
#include "cli/guest.h"
#include "cli/owner.h"

namespace rowcall::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Every running notebook holds a few, and the usual soft limit of 1,024 is there only for old programs.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  constexpr rlim_t plenty = 65'536;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::vector<fs::path> socket_folders(const service::Home& home) {
  std::vector<fs::path> folders{"/tmp", home.folder()};
  if (const char* runtime = std::getenv("XDG_RUNTIME_DIR"); runtime != nullptr && runtime[0] == '/')
    folders.emplace(folders.begin(), runtime);
  return folders;
}

// The owner that any command but the server is.
struct Host {
  Host(const service::Home& home, Descriptor lock)
      : owner(home, std::move(lock), socket_folders(home)), notifier(owner.service().start_notifier()) {}

  void leave(Console& console) {
    owner.see_guests_out(console);
    // A command that ended no run, such as a query, never waits for a destination.
    if (owner.service().runs().tally().runs_ended.empty()) return;
    constexpr Millis patience_ms = 5000;
    for (const service::FailedDelivery& failure : notifier.finish(patience_ms)) {
      console.note("warning: " + failure.text() +
                   (failure.is_given_up ? "" : " The server, or else a later run, tries again."));
    }
  }

  Owner owner;
  service::Notifier notifier;
};

int carry_out_in(Owner& owner, Context context) {
  context.service = &owner.service();
  return reporting_errors(context.console, [&] { return carry_out(context); });
}

// A prompt is its own guest, so that it can give the home up while it waits for a line.
std::optional<int> host_prompt(const Context& context, Descriptor lock, Luggage& luggage) {
  std::optional<Host> host(std::in_place, context.home, std::move(lock));
  std::jthread making_way([&](const std::stop_token& stop) {
    if (host->owner.await_server(stop)) host.reset();
  });
  const std::optional<int> status = visit_owner(context.home, context.invocation, context.console, luggage);
  making_way = {};
  // Python must not wait for an answer while this process stays for its guests.
  if (const auto& python = context.invocation.python_link; python && status) shutdown(python->socket.get(), SHUT_RDWR);
  if (host) host->leave(context.console);
  return status;
}

std::optional<int> own(const Context& context, Descriptor lock, Luggage& luggage) {
  allow_many_descriptors();
  const Options& options = context.options;
  if (options.command == "serve") {
    Owner owner(context.home, std::move(lock), socket_folders(context.home));
    return carry_out_in(owner, context);
  }
  if (options.command == "attach" || (options.command == "sql" && !options.text && !context.invocation.input))
    return host_prompt(context, std::move(lock), luggage);
  Host host(context.home, std::move(lock));
  const int status = carry_out_in(host.owner, context);
  host.leave(context.console);
  return status;
}

Error home_in_use(const Context& context) {
  const Place place{context.home.folder().string()};
  if (context.options.command == "serve") {
    return {"HOME_IN_USE", "another server or a long command is using this home", place,
            "wait for it, or use another --home"};
  }
  return {"HOME_IN_USE", "another rowcall owns this home, and its socket cannot be reached", place,
          "it may be in another container; run this command there, or wait"};
}

}  // namespace

int own_or_visit(const Context& context) {
  const bool is_server = context.options.command == "serve";
  if (is_server) server_settings(context);  // Refused before a home is made.
  Luggage luggage;
  Clock::time_point start = Clock::now();
  for (bool has_said_so = false;; std::this_thread::sleep_for(is_server ? 20ms : 2ms)) {
    const Clock::time_point before = Clock::now();
    std::optional<int> status;
    bool owner_stays = false;
    if (auto lock = context.home.try_to_own()) {
      status = own(context, std::move(*lock), luggage);
    } else if (is_server) {
      owner_stays = announce_server(context.home);
    } else {
      status = visit_owner(context.home, context.invocation, context.console, luggage);
    }
    if (status) return *status;
    if (luggage.line) start += Clock::now() - before;  // It was the user who took that time.
    if (context.console.interruption().stop_requested()) throw Error("CANCELED", "cancelled before the command began");
    // An owner may be opening a large store, or closing a large warehouse. A server only waits out a short command.
    if (Clock::now() - start > (owner_stays ? 5s : 60s)) throw home_in_use(context);
    if (!owner_stays && Clock::now() - start > 3s && !std::exchange(has_said_so, true))
      context.console.note("Waiting for the rowcall that owns this home, whose socket cannot be reached.");
  }
}

}  // namespace rowcall::cli
