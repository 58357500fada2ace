#pragma once

#include "service/saved/deployment.h"

namespace rowcall::service {

// Copies a home, live or not, into a folder that is new or empty. The copy is itself a home, without caches, and it
// appears under its name only once it is whole.
void back_up(const Home& home, Warehouses& warehouses, Deployments& deployments, const fs::path& folder);

// Makes `home`, which must be new or empty, a copy of the backup.
void restore(const fs::path& backup, const Home& home);

}  // namespace rowcall::service
