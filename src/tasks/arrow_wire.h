#pragma once

#include <string>

#include "warehouse/session.h"

// Arrow batches for a worker, as the plain buffers of the C data interface, which python/rowcall_worker/spark/arrow.py
// puts together again. Loading libarrow for its IPC format would slow the start of every command.
namespace rowcall::tasks {

class ArrowEncoder {
 public:
  // Throws Error for a layout that it cannot send.
  explicit ArrowEncoder(const ArrowSchema& schema);

  // The tree of types as JSON: [format, [child, ...]].
  std::string layout_json() const;

  // For each array, depth first: its length, offset and number of buffers, then each buffer's size and bytes.
  // Numbers are 64 bits wide, buffers start at multiples of 16, and a missing buffer has size 0.
  std::string encode(const ArrowArray& array) const;

 private:
  void append(const ArrowArray& array, std::string& bytes) const;

  std::string format_;
  std::size_t item_bits_;  // Of the second buffer: the values, or their offsets.
  std::vector<ArrowEncoder> children_;
};

}  // namespace rowcall::tasks
