#include "api/results/result.h"

#include <fmt/format.h>
#include <lz4frame.h>

#include "base/error.h"
#include "warehouse/arrow_values.h"

namespace rowcall::api {
namespace {

std::string compressed(const std::string& bytes) {
  LZ4F_preferences_t options{};
  options.frameInfo.blockMode = LZ4F_blockIndependent;  // The JDBC driver reads no other.
  std::string frame(LZ4F_compressFrameBound(bytes.size(), &options), '\0');
  const std::size_t size = LZ4F_compressFrame(frame.data(), frame.size(), bytes.data(), bytes.size(), &options);
  if (LZ4F_isError(size) != 0) throw Error("INTERNAL_ERROR", LZ4F_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace

ResultWriter::ResultWriter(const ResultForm& form, const std::vector<Column>& columns, const fs::path& spool_folder)
    : encoding_(form.encode(warehouse::fields_of(columns))),
      result_{form, columns, encoding_->head(), Spool(spool_folder)} {}

bool ResultWriter::add(const ArrowArray& batch) {
  const ResultForm& form = result_.form;
  const std::int64_t wanted = std::min(batch.length, form.row_limit.value_or(INT64_MAX) - result_.rows);
  const std::size_t bytes_max = std::min(form.byte_limit.value_or(SIZE_MAX), form.bytes_max);
  std::int64_t taken = 0;
  while (taken < wanted) {
    const std::int64_t more =
        encoding_->add(batch, taken, wanted, bytes_max - std::min(bytes_max, result_.spool.size()));
    if (more == 0) break;
    taken += more;
    result_.rows += more;
    rows_in_chunk_ += more;
    if (encoding_->bytes() >= (form.is_linked ? 8 : 1) * limits::mebibyte)
      end_chunk(std::launch::async | std::launch::deferred);
  }
  if (taken < wanted && form.byte_limit.value_or(SIZE_MAX) > form.bytes_max) {
    throw Error("LIMIT_EXCEEDED",
                fmt::format("the result is over the limit of {} MiB", form.bytes_max / limits::mebibyte), {},
                "ask for less, or set row_limit or byte_limit");
  }
  result_.is_cut = taken < batch.length;
  return !result_.is_cut;
}

Result ResultWriter::finish() {
  if (rows_in_chunk_ > 0) end_chunk(std::launch::deferred);
  store_last_chunk();
  return std::move(result_);
}

void ResultWriter::end_chunk(std::launch policy) {
  store_last_chunk();
  result_.chunks.push_back({result_.rows - rows_in_chunk_, std::exchange(rows_in_chunk_, 0), result_.spool.size()});
  if (result_.form.is_compressed) {
    compressing_ = std::async(policy, compressed, encoding_->take_chunk());
  } else {
    store(encoding_->take_chunk());
  }
}

void ResultWriter::store_last_chunk() {
  if (compressing_.valid()) store(compressing_.get());
}

void ResultWriter::store(const std::string& bytes) {
  result_.chunks.back().bytes = bytes.size();
  result_.spool.append(bytes);
}

}  // namespace rowcall::api
