#pragma once

#include <cli_service_types.h>

#include "warehouse/session.h"

namespace rowcall::api {

// The statement with its parameters. The marker of an array or a map becomes a call with a marker for each item, so no
// value ever stands in the text. Throws Refusal.
warehouse::Script script_of(const hive::TExecuteStatementReq& request);

}  // namespace rowcall::api
