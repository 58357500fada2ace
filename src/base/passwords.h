#pragma once

#include <string>
#include <string_view>

// Passwords that were never stored as secrets, and so can only be known by where they stand.
namespace rowcall {

// Masks those in the URLs of databases. JSON stays valid.
std::string without_url_passwords(std::string_view text);
// Also those that code gives as an option, such as `password 'x'` or `.option("password", "x")`.
std::string without_passwords(std::string_view code);

}  // namespace rowcall
