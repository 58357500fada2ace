#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/local_certificate.h"
#include "base/files.h"
#include "base/time.h"

namespace rowcall::api {

inline constexpr const char* default_http_path = "/sql/1.0/warehouses/default";

struct Settings {
  std::string host = "127.0.0.1";
  int port = 8470;  // 0 for any that is free.
  fs::path certificate;
  fs::path private_key;
  bool allows_plain_http = false;       // Beyond loopback.
  std::vector<std::string> host_names;  // By which clients may know the server, besides localhost and addresses.
  std::string token;                    // A full one that is not stored; or empty.
  std::optional<LocalCertificate> local_certificate;  // With it, the port of a plain server answers TLS too.
  Millis sql_idle_ms = 3'600'000;                     // After which a driver's session ends.

  bool is_for_dbt = false;  // It changes nothing but through SQL, so nothing that it starts can outlast it.

  bool uses_tls() const { return !certificate.empty(); }
};

}  // namespace rowcall::api
