#pragma once

#include <string>

namespace rowcall::service {

// Of one try to deliver a notification.
struct SendOutcome {
  std::string failure;       // Empty for a success. It holds no credential, and so no part of a URL.
  bool is_hopeless = false;  // The message itself is refused, so waiting would only hold up the next.
};

}  // namespace rowcall::service
