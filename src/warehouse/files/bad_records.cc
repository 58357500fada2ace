#include "warehouse/files/bad_records.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sql/values/json_document.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {

Location bad_records_folder(const Locations& locations, const sql::FileRequest& request, const std::string& path) {
  Location folder = request.reader == sql::FileRequest::Reader::data_frame
                        ? locate_frame_path(locations, path, Locations::Use::write)
                        : locations.locate(path, Locations::Use::write);
  folder.path /= sql::format_timestamp(now_micros(), "yyyyMMdd'T'HHmmss", TimeZone::utc()) + "/bad_records";
  return folder;
}

void BadRecords::add(std::int64_t line, const std::string& written, const std::string& fault) {
  constexpr std::size_t held_bytes_max = 8 << 20;
  if (std::exchange(last_line_, line) == line) return;
  lines_ += fmt::format("{{\"path\":{},\"record\":{},\"reason\":{}}}\n", sql::spark_json_string(url_of(file_)),
                        sql::spark_json_string(written),
                        sql::spark_json_string(fmt::format("Line {} is malformed: {}.", line, fault)));
  if (lines_.size() > held_bytes_max) save();
}

void BadRecords::save() try {
  if (lines_.empty()) return;
  // Named by its content, so that a statement which scans a file twice does not double its records.
  const Location& place = layout_.bad_records.value();
  place.folder.write(place.path / fmt::format("part-{:05}-{:016x}", last_line_, stable_hash(lines_)), lines_, true);
  lines_.clear();
} catch (const Error& error) {
  throw Error("IO_ERROR", "Its bad records cannot be kept in the badRecordsPath: " + error.problem().message);
}

}  // namespace rowcall::warehouse
