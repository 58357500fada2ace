#pragma once

#include <stop_token>

#include "warehouse/delta/log.h"
#include "warehouse/delta/metadata.h"
#include "warehouse/duckdb/parquet_engine.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

// The rows of a file that its deletion vector leaves.
struct FilePart {
  LogFile file;
  std::int64_t number = 0;  // Above ParquetEngine::row_bits in the ids of its rows.
  Row constants;            // Of the added columns.
  Json only;                // A vector. If there is one, the rows that it does not list are left out too.
  bool holds_first_added = false;
};

struct DeltaReading {
  ParquetEngine& engine;
  DeltaLog log;
  std::stop_token stop;
};

// Its columns are the table's, the added ones, and each row's id. Each scan asks for the parts anew.
TableProviderPtr delta_rows(DeltaReading reading, DeltaSchema schema, const std::vector<sql::Field>& added,
                            std::function<std::vector<FilePart>()> parts);

}  // namespace rowcall::warehouse
