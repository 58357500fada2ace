#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "base/descriptor.h"
#include "cli/console.h"
#include "service/service.h"

namespace rowcall::cli {

// The one process that writes a home. It carries out other processes' commands too, each on a thread.
class Owner {
 public:
  // `lock` is from Home::try_to_own. The socket goes in the first of the folders that takes it.
  Owner(const service::Home& home, Descriptor lock, const std::vector<fs::path>& socket_folders);
  // Hangs up on any guests that are left.
  ~Owner();

  service::Service& service() { return service_; }
  // Waits until no guest is left, and takes no more.
  void see_guests_out(Console& console);

 private:
  struct Guest {
    Descriptor socket;
    bool has_left = false;
    std::jthread thread;
  };

  void welcome_guests();
  void serve(int socket);
  std::size_t count_guests();
  void close_door();

  Descriptor lock_;  // First, so that it is released after the store and the warehouse are closed.
  service::Service service_;
  std::string address_;
  Descriptor listener_;
  std::mutex mutex_;
  std::condition_variable guest_left_;
  bool is_closed_ = false;
  std::list<Guest> guests_;
  std::jthread doorkeeper_;
};

}  // namespace rowcall::cli
