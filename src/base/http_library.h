#pragma once

// The library is all inline functions, so every file that uses it must see the same settings.
#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 512
// How often an idle connection looks whether the server is stopping. The usual 10 ms is costly with many clients.
#define CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND 250000
#include <httplib.h>
