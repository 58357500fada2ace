#pragma once

#include <stop_token>
#include <string>

namespace rowcall::service {

struct PostOutcome {
  int status = 0;       // 0 for no answer.
  std::string failure;  // Empty for a status of success. It holds no part of the URL.
};

// Follows no redirect, checks the certificate, and takes at most about ten seconds.
PostOutcome post_json(const std::string& server, const std::string& target, const std::string& body,
                      const std::stop_token& stop);

}  // namespace rowcall::service
