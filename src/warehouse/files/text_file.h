#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/descriptor.h"

namespace rowcall::warehouse {

// A file's lines in UTF-8, without their ends or a byte-order mark. Every call throws Error.
class TextFile {
 public:
  TextFile(Descriptor file, bool is_gzip, const std::string& encoding);

  bool next(std::string& line);
  // In place of lines: the next piece of text, which may end anywhere.
  bool next_block(std::string& block);
  // Has the last lines come again.
  void unread(const std::string& lines);
  std::int64_t lines_read() const { return lines_read_; }
  // Takes the next lines, about a MiB of them, for another thread to read. A copy of such a part stands by itself.
  std::optional<TextFile> take_part();

 private:
  class Decoder;

  TextFile() = default;
  // Adds to the text, or gives false at the file's end.
  bool decode_more();

  std::shared_ptr<Decoder> decoder_;
  std::string text_;
  std::size_t at_ = 0;
  std::int64_t lines_read_ = 0;
};

}  // namespace rowcall::warehouse
