#pragma once

#include <span>
#include <string_view>

#include "store/database.h"

namespace rowcall::store {

// The script at position N takes a store from version N to N + 1. A released script is never edited.
std::span<const std::string_view> migrations();

// Brings the store to the last version in one transaction. A newer store is refused, untouched.
void migrate(Database& database, std::span<const std::string_view> scripts = migrations());

}  // namespace rowcall::store
