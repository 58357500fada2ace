#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <semaphore>
#include <vector>

#include "service/home/home.h"
#include "service/storage/records.h"

namespace rowcall::service {

// The run store as a reader has it. Neither it nor a view made from it may outlive the call that it is passed to.
struct Reading {
  store::Store& store;
  bool home_has_owner = true;
};

using ReadWork = std::function<void(const Reading&)>;

// The store at one moment, for any process. A home that is not there yet reads as empty.
void read_home(const Home& home, const ReadWork& work);

// A small pool of connections for the home's owner, so that reading holds up no run. Calls must not nest.
class Readers {
 public:
  explicit Readers(const Home& home);
  ~Readers();

  // The store at one moment, which is on disk before anything of it is shown.
  void read(const ReadWork& work);
  // For what need not wait for the disk.
  void peek(const ReadWork& work);
  // Throws Error if the store cannot be read.
  void check();

 private:
  static constexpr int connections_max = 8;  // Each has a cache of pages.

  const fs::path file_;
  std::counting_semaphore<connections_max> free_{connections_max};
  std::mutex mutex_;
  std::vector<std::unique_ptr<store::Store>> idle_;
};

}  // namespace rowcall::service
