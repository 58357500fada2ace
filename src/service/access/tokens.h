#pragma once

#include <string>

#include "store/store.h"

namespace rowcall::service {

// Stores the hash and gives the token, which cannot be had again. Throws UsageError for a bad or taken name.
std::string create_token(store::Store& store, const std::string& name, bool is_read_only, Millis now);
// Throws UsageError if there is none.
void revoke_token(store::Store& store, const std::string& name);

}  // namespace rowcall::service
