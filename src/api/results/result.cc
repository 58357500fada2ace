#include "api/results/result.h"

#include <fmt/format.h>

#include "base/error.h"
#include "warehouse/arrow_values.h"

namespace rowcall::api {

ResultWriter::ResultWriter(const ResultForm& form, const std::vector<Column>& columns, const fs::path& spool_folder)
    : encoding_(form.encode(warehouse::fields_of(columns))),
      result_{form, columns, encoding_->head(), Spool(spool_folder)} {}

bool ResultWriter::add(const ArrowArray& batch) {
  const ResultForm& form = result_.form;
  const std::int64_t wanted = std::min(batch.length, form.row_limit.value_or(INT64_MAX) - result_.rows);
  const std::size_t bytes_max = std::min(form.byte_limit.value_or(SIZE_MAX), form.bytes_max);
  const std::size_t room = bytes_max - std::min(bytes_max, result_.spool.size());
  const std::int64_t taken = wanted > 0 ? encoding_->add(batch, wanted, room) : 0;
  if (taken < wanted && form.byte_limit.value_or(SIZE_MAX) > form.bytes_max) {
    throw Error("LIMIT_EXCEEDED",
                fmt::format("the result is over the limit of {} MiB", form.bytes_max / limits::mebibyte), {},
                "ask for less, or set row_limit or byte_limit");
  }
  result_.rows += taken;
  rows_in_chunk_ += taken;
  result_.is_cut = taken < batch.length;
  if (encoding_->bytes() >= (form.is_linked ? 8 : 1) * limits::mebibyte) end_chunk();
  return !result_.is_cut;
}

Result ResultWriter::finish() {
  if (rows_in_chunk_ > 0) end_chunk();
  return std::move(result_);
}

void ResultWriter::end_chunk() {
  const std::string bytes = encoding_->take_chunk();
  result_.chunks.push_back({result_.rows - rows_in_chunk_, rows_in_chunk_, result_.spool.size(), bytes.size()});
  result_.spool.append(bytes);
  rows_in_chunk_ = 0;
}

}  // namespace rowcall::api
