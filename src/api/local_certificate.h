#pragma once

#include "base/files.h"

namespace rowcall::api {

// SQL drivers speak only TLS. So a server on loopback has a certificate of its own, which they are told to trust.
struct LocalCertificate {
  // Makes the files on first use, and again shortly before they expire. It is no authority, and names only loopback.
  static LocalCertificate in(const fs::path& folder);

  fs::path certificate;
  fs::path private_key;
};

}  // namespace rowcall::api
