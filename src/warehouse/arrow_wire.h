#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "sql/values/type.h"
#include "warehouse/session.h"

// Batches to and from Python, as Arrow IPC streams. python/rowcall_worker/ipc.py has the other end. This uses
// nanoarrow, since loading libarrow would slow the start of every command.
namespace rowcall::warehouse {

// Gathers batches into one stream, since Python pays by the frame and DuckDB's batches are small.
class ArrowEncoder {
 public:
  // Of a struct. Throws Error for a layout that it cannot send.
  explicit ArrowEncoder(const ArrowSchema& schema);
  ~ArrowEncoder();

  // The messages of a stream, for a caller who puts them together itself.
  std::string_view schema() const;
  void append(std::string& stream, const ArrowArray& batch);

  void add(const ArrowArray& batch);
  // Of what has been added since the last `take`.
  std::size_t bytes() const { return frame_.size(); }
  // A frame: the letter, and then the stream. Something must have been added.
  std::string take(char letter);

 private:
  struct State;

  std::unique_ptr<State> state_;
  std::string frame_;
};

// Throws Error unless the bytes are a stream of one batch, whose columns are the struct's fields.
ArrowBatch decode_arrow(std::string bytes, const sql::Type& row);

// The same two for a single array, which goes as a batch of one column.
std::string encode_column(char letter, const ArrowSchema& schema, const ArrowArray& array);
ArrowBatch decode_column(std::string bytes, const sql::Type& type);

}  // namespace rowcall::warehouse
