#pragma once

#include <optional>
#include <string>
#include <string_view>

// What OpenSSL does for us.
namespace rowcall {

// Two digits for each of `bytes` bytes that nobody can guess.
std::string random_hex(std::size_t bytes);
std::string random_uuid();
std::string sha256_hex(std::string_view bytes);
// Its time does not tell where two values of one length differ.
bool equal_in_constant_time(std::string_view left, std::string_view right);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace rowcall
