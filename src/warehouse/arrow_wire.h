#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sql/values/type.h"
#include "warehouse/session.h"

// Arrow batches to and from a worker, as the plain buffers of the C data interface.
// python/rowcall_worker/spark/arrow.py has the other end. Loading libarrow for its IPC format would slow the start of
// every command.
//
// For each array, depth first: its length and its number of buffers, then each buffer's size and bytes. Numbers are
// 64 bits wide, buffers start at multiples of 16, and a missing buffer has size 0.
namespace rowcall::warehouse {

// Joins arrays into one, since Python pays by the batch and DuckDB's are small.
class ArrowEncoder {
 public:
  // Throws Error for a layout that it cannot send.
  explicit ArrowEncoder(const ArrowSchema& schema);

  // The tree of types as JSON: [format, [child, ...]].
  std::string layout_json() const;

  void add(const ArrowArray& array);
  // Of what has been added since the last `take`.
  std::int64_t length() const { return length_; }
  std::size_t bytes() const;
  // A frame: the letter, and then the batch.
  std::string take(char letter);

 private:
  void add(const ArrowArray& array, std::int64_t first, std::int64_t count);
  void move_to(std::string& frame);

  std::string format_;
  std::size_t item_bits_;  // Of the second buffer: the values, or their offsets.
  std::vector<ArrowEncoder> children_;
  std::int64_t length_ = 0;
  std::string validity_;  // Empty until there is a NULL.
  std::string items_;
  std::string text_;
};

// Throws Error unless the bytes hold an array of the type.
ArrowBatch decode_arrow(std::string bytes, const sql::Type& type);

}  // namespace rowcall::warehouse
