#pragma once

#include <stop_token>
#include <string>

#include "service/notifications/send_outcome.h"

namespace rowcall::service {

// Follows no redirect, checks the certificate, and takes at most about ten seconds.
SendOutcome post_json(const std::string& server, const std::string& target, const std::string& body,
                      const std::stop_token& stop);

}  // namespace rowcall::service
