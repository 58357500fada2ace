#pragma once

#include <string>

#include "base/json.h"
#include "bundle/sign_in_settings.h"

namespace rowcall::api {

// One browser's sign-in, by OpenID Connect's code flow with PKCE. Its state and nonce follow from a secret that only
// the browser keeps, so the server stores nothing for strangers. The methods throw Error.
class OpenIdFlow {
 public:
  OpenIdFlow(bundle::SignInProvider provider, std::string return_url, std::string browser_secret);

  std::string start_url() const;
  // The value of the claim that names the user.
  std::string finish(const std::string& state, const std::string& code, const std::string& client_secret) const;

 private:
  std::string derived(std::string_view purpose) const;
  Json discover() const;
  Json verified_claims(const Json& discovery, const std::string& id_token) const;

  bundle::SignInProvider provider_;
  std::string return_url_;
  std::string secret_;
};

}  // namespace rowcall::api
