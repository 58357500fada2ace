#pragma once

#include "warehouse/duckdb/failure.h"
#include "warehouse/files/read_ahead.h"
#include "warehouse/files/record_scan.h"
#include "warehouse/files/text_file.h"

namespace rowcall::warehouse {

// A format of text. Unless a record may span lines, a file is read in parts, on several threads.
class LineFormat : public FileFormat {
 public:
  explicit LineFormat(const FileOptions& options) : options_(options) {}

  BatchReader scan(FileScan scan) const final;

  // Reads the file's header, if it has one, and gives what opens each part of the rest.
  virtual std::function<RecordReader(TextFile)> open(TextFile& text, const std::vector<sql::Field>& columns,
                                                     const std::vector<bool>& wanted) const = 0;
  TextFile text_of(const DataFile& file) const {
    return {file.open(), file.entry.name.ends_with(".gz"), options_.encoding};
  }

 protected:
  // Calls `add(part, state)` as if for each part in turn. Types seldom change after the first lines, so the parts start
  // side by side from what is known, and one is read again only if that has changed meanwhile.
  template <typename State, typename Add>
  void infer(TextFile text, State& state, const Add& add, const std::stop_token& stop) const {
    if (options_.dialect.multi_line) return add(std::move(text), state);
    using Guess = std::tuple<TextFile, State, State>;
    ReadAhead<Guess> guesses([&]() -> ReadAhead<Guess>::Task {
      std::optional<TextFile> part = text.take_part();
      if (!part) return nullptr;
      return [&add, guess = Guess(*std::move(part), state, state)]() mutable {
        add(std::get<0>(guess), std::get<2>(guess));
        return std::move(guess);
      };
    });
    while (std::optional<Guess> guess = guesses.take()) {
      if (stop.stop_requested()) throw canceled();
      auto& [part, before, after] = *guess;
      before == state ? void(state = std::move(after)) : add(std::move(part), state);
    }
  }

  const FileOptions& options_;
};

}  // namespace rowcall::warehouse
