#pragma once

#include <stop_token>

#include "bundle/mail_settings.h"
#include "service/notifications/send_outcome.h"

namespace rowcall::service {

// Checks the certificate, uses no proxy, and takes at most 30 seconds. Throws Error if libcurl cannot be loaded.
SendOutcome send_mail(const bundle::MailServer& server, const std::string& password, const std::string& to,
                      std::string_view mail, const std::stop_token& stop);

}  // namespace rowcall::service
