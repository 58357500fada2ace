#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

// What Rowcall and its ORC decoder say to each other. Each message is a frame that begins with a Word.
namespace rowcall::warehouse::orc_wire {

enum class Word : char {
  // To the decoder.
  open,   // The size of a file. It answers with `columns`.
  read,   // Places of columns, in order. It answers with `rows` until `end`.
  bytes,  // Those that it asked for.
  // From it.
  need,     // The offset and the size of bytes of the file.
  columns,  // For each, its name, and two texts: its type in SQL, or else the type that has no counterpart.
  // For each row a byte, then its values. A value is a flag that it is not NULL, and then a double, a text, the fields
  // of a struct, a count and the items of an array or a map, or else a 128-bit integer.
  rows,
  end,
  failure,  // Why.
  refusal,  // What is not supported.
};

class Writer {
 public:
  explicit Writer(Word word) { put(word); }

  template <typename Plain>
  Writer& put(Plain value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  Writer& put_text(std::string_view text) {
    put(std::uint64_t{text.size()}).bytes += text;
    return *this;
  }

  std::string bytes;
};

class Reader {
 public:
  explicit Reader(std::string bytes = "") : bytes_(std::move(bytes)) {}

  bool is_done() const { return at_ == bytes_.size(); }
  template <typename Plain>
  Plain take() {
    Plain value{};
    take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }

 private:
  std::string_view take_bytes(std::size_t size) {
    if (size > bytes_.size() - at_) throw Error("FAILED_READ_FILE.NO_HINT", "It is damaged.");
    at_ += size;
    return std::string_view(bytes_).substr(at_ - size, size);
  }

  std::string bytes_;
  std::size_t at_ = 0;
};

}  // namespace rowcall::warehouse::orc_wire
