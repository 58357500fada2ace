#include "base/user.h"

#include <array>

#include <pwd.h>
#include <unistd.h>

namespace rowcall {

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : "user";
}

}  // namespace rowcall
