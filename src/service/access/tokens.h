#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/storage/owned_home.h"
#include "service/storage/readers.h"

// Who may use the server. Of a token or a session, only the hash is stored.
namespace rowcall::service {

class Tokens {
 public:
  explicit Tokens(OwnedHome& owner) : owner_(owner) {}

  // Gives the token, which cannot be had again. Its hash and time are filled in. Only an administrator makes one for
  // another principal. Throws UsageError, as for a bad or taken name.
  std::string create(const Actor& by, TokenRecord& wanted);
  // Nothing if the home has one already.
  std::optional<std::string> create_first();
  // Throws UsageError if there is none. Only an administrator sees another principal's.
  void revoke(const Actor& by, const std::string& name);

  // For a user whom a provider has vouched for. Gives a session's secret, behind which is a token that nobody has.
  std::string sign_in(PrincipalId user, Millis lifetime_ms);
  // Gives the secret that stands for the token in a browser.
  std::string open_session(const std::string& token_hash, Millis lifetime_ms);
  void close_session(const std::string& secret);

 private:
  OwnedHome& owner_;
};

std::vector<TokenRecord> stored_tokens(const Reading& reading);
// The token's hash, while the session lasts.
std::optional<std::string> token_of_session(const Reading& reading, const std::string& secret);

}  // namespace rowcall::service
