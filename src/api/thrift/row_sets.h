#pragma once

#include <cli_service_types.h>

#include "api/results/result.h"

// A result in Thrift's structures.
namespace rowcall::api {

// Lists of values, for a driver that reads no Arrow, and for the calls that browse the catalog.
ResultForm columns_form();
ResultForm arrow_form(const hive::TSparkArrowTypes& native);

hive::TGetResultSetMetadataResp metadata_of(const Result& result);
// Where a page that begins with this chunk ends. It has one chunk at least, if any is left.
std::size_t page_end(const Result& result, std::size_t first, std::int64_t rows_max, std::int64_t bytes_max);
hive::TRowSet page_of(const Result& result, std::size_t first, std::size_t end);

}  // namespace rowcall::api
