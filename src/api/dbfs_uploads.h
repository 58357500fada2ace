#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/team.h"

namespace rowcall::api {

// Files that are arriving in blocks. Each is kept nameless until it is whole, so no job reads a part of one.
// A handle is known only to the principal who got it. The methods throw Refusal.
class DbfsUploads {
 public:
  struct Upload {
    std::string path;
    bool overwrite = false;
    Descriptor content;
    std::size_t size = 0;
    std::chrono::steady_clock::time_point last_use;
  };

  std::int64_t begin(PrincipalId owner, std::string path, bool overwrite);
  void append(PrincipalId owner, std::int64_t handle, std::string_view block);
  Upload take(PrincipalId owner, std::int64_t handle);
  void close_idle();

 private:
  using Uploads = std::map<std::pair<PrincipalId, std::int64_t>, Upload>;

  Uploads::iterator existing(PrincipalId owner, std::int64_t handle);
  void drop_idle();

  std::mutex mutex_;
  Uploads uploads_;
};

}  // namespace rowcall::api
