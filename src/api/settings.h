#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace rowcall::api {

struct Settings {
  std::string host = "127.0.0.1";
  int port = 8470;  // 0 for any that is free.
  fs::path certificate;
  fs::path private_key;
  bool allows_plain_http = false;       // Beyond loopback.
  std::vector<std::string> host_names;  // By which clients may know the server, besides localhost and addresses.
  std::string token;                    // A full one that is not stored; or empty.

  bool uses_tls() const { return !certificate.empty(); }
};

}  // namespace rowcall::api
