#pragma once

#include "service/home/home.h"

namespace rowcall::service {

// On a disk that is running out, keeps a few MiB in a file of the home, and gives them up once it is full. Even
// dropping a table takes some room. Never throws.
void tend_reserve(const Home& home);

}  // namespace rowcall::service
