#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "bundle/destinations.h"

// A notification for people to read, made from its stored JSON. Users' text stays plain text in each form.
namespace rowcall::service {

// Such as "Run 7 of 'nightly' ended FAILED."
std::string headline_of(const Json& body);
// Chat services take <!channel> and the like for commands.
std::string chat_text(std::string_view text);

// `server_url` may be empty.
std::string body_for(bundle::Destination::Form form, const std::string& stored, const std::string& server_url);
// With its headers. Both addresses must have passed is_mail_address.
std::string mail_for(const std::string& stored, const std::string& server_url, const std::string& from,
                     const std::string& to);

}  // namespace rowcall::service
