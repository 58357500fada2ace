#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace rowcall {

// AES-GCM, for what must be stored but may hold secrets. Safe to use from many threads.
class Cipher {
 public:
  // The key is made on first use, in a file that only its owner can read.
  explicit Cipher(fs::path key_file) : key_file_(std::move(key_file)) {}

  // Gives base64. Both throw Error if the key cannot be read or made.
  std::string seal(std::string_view bytes);
  // Nothing if it was sealed with another key, or has been changed.
  std::optional<std::string> unseal(std::string_view sealed);

 private:
  const std::string& key();

  const fs::path key_file_;
  std::mutex mutex_;
  std::string key_;
};

}  // namespace rowcall
