#pragma once

#include "api/routes.h"

// What each route asks of a caller who is no administrator.
namespace rowcall::api {

// Throws UsageError PERMISSION_DENIED. A route with no rule is for administrators alone.
void check_permit(const Route& route, const Call& call);

// The one that the request's `scope` names, in any case.
service::Guarded named_scope(const Call& call);

}  // namespace rowcall::api
