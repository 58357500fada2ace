#pragma once

#include <optional>
#include <stop_token>

#include "base/child_program.h"
#include "sql/values/value.h"
#include "warehouse/files/orc/wire.h"

namespace rowcall::warehouse {

// A process that decodes ORC files, one after another. Every call throws Error, after which it is of no more use.
class OrcDecoder {
 public:
  struct Columns {
    std::vector<sql::Field> fields;
    std::vector<std::string> refused;  // For each field that cannot be read, the type in it that is the cause.
  };

  explicit OrcDecoder(std::stop_token stop);

  // The rows of the file before it, if they were asked for, must have been read through.
  Columns open(Descriptor file, std::int64_t size);
  // `places` ascend.
  void choose(const std::vector<std::size_t>& places);
  // After true, take a value for each chosen column.
  bool next_row();
  sql::Value take(const sql::Type& type);

 private:
  void start();
  orc_wire::Word receive();

  std::stop_token stop_;
  std::optional<ChildProgram> program_;
  Descriptor file_;
  orc_wire::Reader message_;
};

}  // namespace rowcall::warehouse
