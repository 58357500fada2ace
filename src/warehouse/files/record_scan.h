#pragma once

#include "sql/values/json_document.h"
#include "warehouse/files/formats.h"

// From a format's records to a scan's batches: malformed records, rescued data, partitions and `_metadata`.
namespace rowcall::warehouse {

struct Record {
  Row values;
  std::int64_t line = 0;
  std::vector<sql::JsonNode> rescued;  // What has no column, or does not fit its column.
  std::string fault;                   // Why it is malformed, if it is. What is rescued does not make it so.
  bool needs_written = false;
  std::string written;  // Its text, if it is malformed and that is needed.
};
// Adds a stored value to what a record has rescued, unless it is NULL.
void rescue(std::vector<sql::JsonNode>& rescued, const sql::Field& column, const sql::Value& value);
// As the column for rescued data has it.
sql::Value rescued_text(std::vector<sql::JsonNode> rescued, const DataFile& file);
Error malformed(const Record& record, std::string hint = "");

// Fills in a record that has a NULL for each column.
using RecordReader = std::function<bool(Record&)>;
// Gives null after a file's last part.
using PartReader = std::function<RecordReader()>;

// A reader may skip the columns that are not wanted, and as in Spark they do not make a record malformed. The
// arguments outlive it.
template <typename Reader>
using Opener = std::function<Reader(const DataFile& file, const std::vector<sql::Field>& columns,
                                    const std::vector<bool>& wanted)>;

// One file is open at a time.
BatchReader scan_whole_files(FileScan scan, Opener<RecordReader> open);
// The parts are read side by side.
BatchReader scan_in_parts(FileScan scan, Opener<PartReader> open);

}  // namespace rowcall::warehouse
