#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace rowcall::warehouse {

// Turns the bytes of one file into UTF-8, a block at a time.
class Charset {
 public:
  // Takes Java's names and ICU's. Throws Error for any other.
  explicit Charset(const std::string& name);
  ~Charset();

  // A block may end inside a character, and an empty one ends the file. Gives false, having stopped before them, at
  // bytes that are not valid.
  bool decode(std::string_view block, std::string& text);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// A whole file. Throws Error, with the place of a line in `file`.
std::string decoded(std::string_view bytes, const std::string& charset, const std::string& file);

}  // namespace rowcall::warehouse
