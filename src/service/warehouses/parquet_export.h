#pragma once

#include <stop_token>
#include <string>

#include "warehouse/warehouse.h"

// Rows as the bytes of one Parquet file. These throw Error.
namespace rowcall::service {

// Of one query, which runs in the session of the embedded warehouse that is given.
std::string parquet_of_query(warehouse::Warehouse& warehouse, warehouse::Session& session,
                             const warehouse::Script& query, const std::stop_token& stop);
std::string parquet_of_table(warehouse::Warehouse& warehouse, const Table& table, const std::stop_token& stop);

}  // namespace rowcall::service
