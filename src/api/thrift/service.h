#pragma once

#include "api/routes.h"

namespace rowcall::api {

// One call of HiveServer2's protocol, which Databricks' drivers speak by default, on the warehouse in the path.
Response answer_thrift(const Call& call);

}  // namespace rowcall::api
