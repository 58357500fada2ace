#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "base/descriptor.h"
#include "cli/doorway.h"
#include "cli/remote_console.h"
#include "service/service.h"

namespace rowcall::cli {

// The one process that writes a home. It carries out other processes' commands too, each on a thread.
//
// An idle SQL prompt keeps no owner from leaving. It is sent away with its session, and finds the next one.
class Owner {
 public:
  // `lock` is from Home::try_to_own. The socket goes in the first of the folders that takes it.
  Owner(const service::Home& home, Descriptor lock, std::vector<fs::path> socket_folders);
  // Hangs up on any guests that are left.
  ~Owner();

  service::Service& service() { return service_; }
  // Waits until no guest is left, and takes no more.
  void see_guests_out(Console& console);
  // Waits until a server wants the home while only idle prompts use it, and then takes no more guests. False on a stop
  // request.
  bool await_server(const std::stop_token& stop);

 private:
  struct Guest {
    Descriptor socket;
    RemoteConsole* console = nullptr;  // While its command runs.
    bool is_server = false;
    bool has_left = false;
    std::jthread thread;
  };

  void welcome_guests();
  void welcome(Descriptor socket);
  void serve(Guest& guest);
  // These need the mutex.
  std::size_t count_guests();
  std::size_t count_busy_guests();
  void dismiss_prompts();
  void close_door();

  Descriptor lock_;  // First, so that it is released after the store and the warehouse are closed.
  service::Service service_;
  Doorway doorway_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_closed_ = false;
  bool is_wanted_ = false;  // By a server.
  std::list<Guest> guests_;
  std::jthread doorkeeper_;
};

}  // namespace rowcall::cli
