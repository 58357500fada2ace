#include "warehouse/files/record_scan.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/records.h"
#include "warehouse/files/bad_records.h"
#include "warehouse/files/read_ahead.h"

namespace rowcall::warehouse {
namespace {

using sql::Value;
using Mode = FileOptions::Mode;

// What a scan takes from each record.
struct Reading {
  explicit Reading(FileScan given) : scan(std::move(given)) {
    const FileOptions& options = scan.layout.options;
    const std::vector<sql::Field>& stored = scan.layout.stored;
    const auto asks_for = [&](std::size_t column) { return std::ranges::count(scan.request.columns, column) > 0; };
    rescues = !options.rescued_column.empty() && asks_for(stored.size() + scan.layout.partitions.size());
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (options.keeps_corrupt_records() && is_corrupt_record_column(stored[i], options.corrupt_column)) {
        corrupt_place = i;
        needs_written = rescues || asks_for(i);
        continue;
      }
      parsed.push_back(stored[i]);
      wanted.push_back(rescues || asks_for(i));
    }
    if (!needs_written || std::ranges::count(wanted, true) > 0) return;
    throw Error("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
                fmt::format("Spark does not let a query read only the column `{}` of files.", options.corrupt_column),
                {}, "Read another column too, or cache the DataFrame first.");
  }

  FileScan scan;
  std::size_t corrupt_place = SIZE_MAX;  // Of the stored column that takes a malformed record's text.
  std::vector<sql::Field> parsed;        // The other stored columns.
  std::vector<bool> wanted;
  bool needs_written = false;
  bool rescues = false;
};

// The rows of one part of a file.
class Part {
 public:
  Part(const Reading& reading, const DataFile& file, RecordReader records)
      : reading_(reading),
        file_(file),
        records_(std::move(records)),
        record_{.values = Row(reading.parsed.size()),
                .needs_written = reading.needs_written || reading.scan.layout.bad_records},
        bad_records_(reading.scan.layout, file),
        others_(reading.scan.layout.constants_of(file)) {
    for (const std::size_t column : reading.scan.request.columns) {
      const bool is_parsed = column < reading.scan.layout.stored.size() && column != reading.corrupt_place;
      values_.push_back(is_parsed ? &record_.values[column - (column > reading.corrupt_place ? 1 : 0)]
                                  : &others_[column]);
    }
  }

  // Short lines may stand for wide rows, so the text's size does not bound the memory.
  void read_ahead() try {
    constexpr std::size_t values_max = 1 << 20;
    const std::size_t width = sql::Type::nested(sql::Kind::structure, reading_.scan.columns).parts();
    while (records_ && (batches_.size() + 1) * Batch::capacity() * width <= values_max) {
      if (std::optional<Batch> batch = read()) batches_.push_back(*std::move(batch));
    }
  } catch (const Error&) {
    failure_ = std::current_exception();
  }

  std::optional<Batch> next() {
    if (batches_.empty() && failure_) std::rethrow_exception(failure_);
    std::optional<Batch> batch = batches_.empty() ? read() : std::move(batches_.front());
    if (!batches_.empty()) batches_.pop_front();
    // Before any row that follows them is used.
    naming(file_, [&] { bad_records_.save(); });
    return batch;
  }

 private:
  std::optional<Batch> read() {
    return naming(file_, [&] { return Batch::of_rows(reading_.scan.columns, values_, [&] { return advance(); }); });
  }

  bool advance() {
    const Mode mode = reading_.scan.layout.options.mode;
    do {
      for (Value& value : record_.values) {
        if (!value.is_null) value = {};
      }
      record_.rescued.clear();
      record_.fault.clear();
      if (records_ && !records_(record_)) records_ = nullptr;
      if (!records_) return false;
      if (!record_.fault.empty() && reading_.scan.layout.bad_records)
        bad_records_.add(record_.line, record_.written, record_.fault);
    } while (!record_.fault.empty() && mode == Mode::drop_malformed);
    if (!record_.fault.empty() && mode == Mode::fail_fast) throw malformed(record_);
    if (reading_.needs_written)
      others_[reading_.corrupt_place] = record_.fault.empty() ? Value{} : Value::of_text(std::move(record_.written));
    if (!reading_.rescues) return true;
    others_[others_.size() - 2] = rescued_text(std::exchange(record_.rescued, {}), file_);
    return true;
  }

  const Reading& reading_;
  const DataFile& file_;
  RecordReader records_;
  Record record_;
  BadRecords bad_records_;
  Row others_;
  std::vector<const Value*> values_;
  std::deque<Batch> batches_;
  std::exception_ptr failure_;
};
using PartPtr = std::shared_ptr<Part>;

class PartScan {
 public:
  PartScan(FileScan scan, Opener<PartReader> open) : reading_(std::move(scan)), open_(std::move(open)) {}

  std::optional<Batch> next() {
    for (;; part_ = nullptr) {
      if (!part_) part_ = parts_.take().value_or(nullptr);
      if (!part_) return std::nullopt;
      if (std::optional<Batch> batch = part_->next()) return batch;
    }
  }

 private:
  ReadAhead<PartPtr>::Task next_task() {
    for (; next_file_ < reading_.scan.files.size(); ++next_file_, file_parts_ = nullptr) {
      const DataFile& file = *reading_.scan.files[next_file_];
      if (!file_parts_) file_parts_ = naming(file, [&] { return open_(file, reading_.parsed, reading_.wanted); });
      RecordReader records = naming(file, std::ref(file_parts_));
      if (!records) continue;
      PartPtr part = naming(file, [&] { return std::make_shared<Part>(reading_, file, std::move(records)); });
      return [part] {
        part->read_ahead();
        return part;
      };
    }
    return nullptr;
  }

  const Reading reading_;
  Opener<PartReader> open_;
  std::size_t next_file_ = 0;
  PartReader file_parts_;
  PartPtr part_;
  ReadAhead<PartPtr> parts_{[this] { return next_task(); }};
};

class WholeScan {
 public:
  WholeScan(FileScan scan, Opener<RecordReader> open) : reading_(std::move(scan)), open_(std::move(open)) {}

  std::optional<Batch> next() {
    while (true) {
      if (std::optional<Batch> batch = part_ ? part_->next() : std::nullopt) return batch;
      part_.reset();
      if (next_file_ == reading_.scan.files.size()) return std::nullopt;
      const DataFile& file = *reading_.scan.files[next_file_++];
      naming(file, [&] { part_.emplace(reading_, file, open_(file, reading_.parsed, reading_.wanted)); });
    }
  }

 private:
  const Reading reading_;
  Opener<RecordReader> open_;
  std::size_t next_file_ = 0;
  std::optional<Part> part_;
};

}  // namespace

void rescue(std::vector<sql::JsonNode>& rescued, const sql::Field& column, const Value& value) {
  if (value.is_null) return;
  std::string json;
  append_json(json, value, column.type);
  rescued.push_back(sql::read_json(json).value_or(sql::JsonNode{sql::JsonNode::Form::string, json}));
  rescued.back().key = column.name;
}

Value rescued_text(std::vector<sql::JsonNode> rescued, const DataFile& file) {
  if (rescued.empty()) return {};
  rescued.push_back({sql::JsonNode::Form::string, url_of(file), "_file_path"});
  return Value::of_text(
      write_json({.form = sql::JsonNode::Form::object, .children = std::move(rescued)}, sql::Fractions::as_written));
}

Error malformed(const Record& record, std::string hint) {
  return {"MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
          fmt::format("Line {} is malformed: {}.", record.line, record.fault),
          {},
          std::move(hint)};
}

BatchReader scan_whole_files(FileScan scan, Opener<RecordReader> open) {
  return [files = std::make_shared<WholeScan>(std::move(scan), std::move(open))] { return files->next(); };
}

BatchReader scan_in_parts(FileScan scan, Opener<PartReader> open) {
  return [parts = std::make_shared<PartScan>(std::move(scan), std::move(open))] { return parts->next(); };
}

}  // namespace rowcall::warehouse
