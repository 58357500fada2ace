#pragma once

#include <chrono>
#include <stop_token>

#include "bundle/mail_settings.h"
#include "service/notifications/send_outcome.h"

namespace rowcall::service {

constexpr std::chrono::seconds mail_try_time{30};

// Checks the certificate, uses no proxy, and takes at most that time. Throws Error if libcurl cannot be loaded.
SendOutcome send_mail(const bundle::MailServer& server, const std::string& password, const std::string& to,
                      std::string_view mail, const std::stop_token& stop);

}  // namespace rowcall::service
