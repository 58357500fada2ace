#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "service/home/home.h"

namespace rowcall::cli {

// The socket on which a home's owner takes guests. Its file lies where a logout or a cleaner may remove it, so it can
// be made again.
class Doorway {
 public:
  // `lock` is from Home::try_to_own. The socket goes in the first of the folders that takes it. Throws Error.
  Doorway(const service::Home& home, const Descriptor& lock, std::vector<fs::path> folders);

  // Empty if nobody came in that time, or on a failure.
  Descriptor accept(int timeout_ms) const;
  // Gives false if its file is gone, and no new one can be made.
  bool keep_open();
  // Ends `accept` in another thread.
  void close() const;

 private:
  void open();

  const service::Home& home_;
  const Descriptor& lock_;
  const std::vector<fs::path> folders_;
  std::string address_;
  Descriptor listener_;
};

}  // namespace rowcall::cli
