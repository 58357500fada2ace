#pragma once

#include <functional>

#include "api/exchange.h"
#include "api/site.h"

namespace rowcall::api {

// Finds the route, admits the request, and only then calls `read_body`, which may throw Refusal. It never throws.
Response answer(Site& site, Request request, const std::function<void(Request&)>& read_body);

}  // namespace rowcall::api
