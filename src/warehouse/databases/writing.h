#pragma once

#include "sql/remote_request.h"
#include "warehouse/databases/visit.h"
#include "warehouse/planned_query.h"

namespace rowcall::warehouse {

// Writes the rows of a query to another database, in one transaction.
//
// The receipt cannot commit with it. So it commits first, as one that is in doubt, and is settled afterwards. An
// attempt that is resumed between the two fails.
struct RemoteWriting {
  Storage& storage;
  const Storage::Lease& lease;
  Visit& visit;
  Source target;
  const sql::RemoteWrite& write;
  std::function<std::optional<Row>(const Effect&)> issue_receipt;

  // Gives whether a receipt has been committed. Throws Error.
  bool run(const PlannedQuery& rows, const std::stop_token& stop) const;
};

}  // namespace rowcall::warehouse
