#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/files.h"

namespace rowcall::api {

// Bytes that wait for a client. All but a few go to a file with no name, which a crash cannot leave behind.
class Spool {
 public:
  explicit Spool(fs::path folder) : folder_(std::move(folder)) {}

  // Throws Error before the disk is full, since the tables need it more.
  void append(std::string_view bytes);
  std::size_t size() const { return size_; }
  bool has_file() const { return static_cast<bool>(file_); }
  // Safe to call from many threads.
  std::string read(std::size_t offset, std::size_t count) const;

 private:
  void write(std::string_view bytes);

  fs::path folder_;
  std::string memory_;
  Descriptor file_;
  std::size_t size_ = 0;
};

}  // namespace rowcall::api
