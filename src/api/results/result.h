#pragma once

#include <functional>
#include <future>
#include <optional>

#include "api/results/encoding.h"
#include "api/results/spool.h"
#include "base/limits.h"
#include "base/table.h"

namespace rowcall::api {

inline constexpr std::size_t result_bytes_max = 25 * limits::mebibyte;  // For rows in a JSON answer.
inline constexpr std::size_t paged_result_bytes_max = std::size_t{102'400} * limits::mebibyte;

// How a client wants its rows.
struct ResultForm {
  std::function<std::unique_ptr<Encoding>(Fields)> encode = json_encoding;
  bool is_arrow = false;
  bool is_for_thrift = false;
  bool is_compressed = false;                      // Each chunk is a frame of LZ4.
  bool is_linked = false;                          // The client fetches each chunk from an address of its own.
  std::size_t bytes_max = paged_result_bytes_max;  // A longer result is an error, unless one of these has cut it.
  std::optional<std::int64_t> row_limit;
  std::optional<std::size_t> byte_limit;
};

// All of a statement's rows. It has ended before a client sees any, so no error comes halfway, and a slow reader holds
// no lock.
struct Result {
  struct Chunk {
    std::int64_t row_offset = 0;
    std::int64_t row_count = 0;
    std::size_t start = 0;
    std::size_t bytes = 0;
  };

  std::string read(const Chunk& chunk) const { return spool.read(chunk.start, chunk.bytes); }

  ResultForm form;
  std::vector<Column> columns;
  std::string head;  // As `Encoding` gives it.
  Spool spool;
  std::vector<Chunk> chunks;
  std::int64_t rows = 0;
  bool is_cut = false;
};

class ResultWriter {
 public:
  ResultWriter(const ResultForm& form, const std::vector<Column>& columns, const fs::path& spool_folder);

  // Gives whether it wants more. Throws Error for a result that is too long.
  bool add(const ArrowArray& batch);
  Result finish();

 private:
  void end_chunk(std::launch policy);
  void store_last_chunk();
  void store(const std::string& bytes);

  std::unique_ptr<Encoding> encoding_;
  Result result_;
  std::int64_t rows_in_chunk_ = 0;
  std::future<std::string> compressing_;  // The last chunk, while the query goes on.
};

}  // namespace rowcall::api
