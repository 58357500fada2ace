#pragma once

#include <memory>
#include <string>
#include <vector>

#include <arrow/c/abi.h>

#include "sql/values/value.h"

// The forms in which clients take rows. Times are written in the zone that is current.
namespace rowcall::api {

// Turns batches into chunks, each of which a client can read by itself.
class Encoding {
 public:
  virtual ~Encoding() = default;

  // Takes some of the batch's rows from `first` up to `end`, and gives how many: none if the chunk would pass `room`
  // bytes. Arrow takes a whole batch, so long as any room is left.
  virtual std::int64_t add(const ArrowArray& batch, std::int64_t first, std::int64_t end, std::size_t room) = 0;
  // Of the chunk so far.
  virtual std::size_t bytes() const = 0;
  virtual std::string take_chunk() = 0;
  // What must be put before a chunk.
  virtual std::string head() const { return ""; }
};

// Which types a driver takes as Arrow's own. It gets the others as text.
struct ArrowTypes {
  bool timestamps = true;
  bool decimals = true;
  bool nested = true;
  bool intervals = true;
  bool nulls = true;
};

using Fields = std::vector<sql::Field>;

// An array of rows, each an array of strings and nulls.
std::unique_ptr<Encoding> json_encoding(Fields columns);
// The head is a stream's schema, and a chunk is some of its batches.
std::unique_ptr<Encoding> arrow_encoding(Fields columns, ArrowTypes types);

// As HiveServer2 writes a value that is not NULL.
std::string hive_text(const sql::Value& value, const sql::Type& type);

}  // namespace rowcall::api
