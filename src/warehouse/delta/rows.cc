#include "warehouse/delta/rows.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/characters.h"
#include "sql/values/cast.h"
#include "sql/values/session_zone.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Operator;
using sql::Value;

constexpr int row_bits = ParquetEngine::row_bits;

// A bound of a column in a file. JSON's fractions are not exact, and the ranges of floats leave out NaN.
std::optional<Value> bound(const Json& statistics, const Field& column, bool is_upper) {
  const char* side = is_upper ? "maxValues" : "minValues";
  if (!statistics.contains(side) || !statistics[side].contains(column.name)) return std::nullopt;
  const Json& given = statistics[side][column.name];
  if (column.type.is_integral() && given.is_number_integer()) return Value::of_integer(given.get<std::int64_t>());
  if (!given.is_string()) return std::nullopt;
  const std::string text = given;
  // Earlier writers ended a text that they cut with this, though there are greater characters.
  if (column.type.is(Kind::string) && !text.ends_with("\uFFFD")) return Value::of_text(text);
  if (!column.type.is_datetime()) return std::nullopt;
  std::optional<Value> time = try_cast_text(text, column.type);
  if (time && is_upper && !column.type.is(Kind::date)) time->integer += 1000;  // They are cut to milliseconds.
  return time;
}

bool may_pass(const sql::ColumnFilter& filter, const std::optional<Value>& least, const std::optional<Value>& most) {
  if (filter.test == Operator::less || filter.test == Operator::less_equal) return !least || filter.passes(*least);
  if (filter.test == Operator::greater || filter.test == Operator::greater_equal) return !most || filter.passes(*most);
  return std::ranges::any_of(filter.constants, [&](const Value& each) {
    return (!least || compare(each, *least) >= 0) && (!most || compare(each, *most) <= 0);
  });
}

BatchReader in_turn(std::vector<BatchReader> readers) {
  return [readers = std::move(readers), next = std::size_t{0}]() mutable -> std::optional<Batch> {
    for (; next < readers.size(); readers[next++] = nullptr) {
      if (std::optional<Batch> batch = readers[next]()) return batch;
    }
    return std::nullopt;
  };
}

// Files that are read alike.
class Run {
 public:
  Run(const DeltaReading& reading, std::vector<Field> stored, std::size_t row_ids)
      : reading_(reading),
        layout_{.stored = std::move(stored), .stop = reading.stop, .row_ids = row_ids},
        format_(parquet_format(reading.engine, layout_.options)) {}

  void add(FilePart part, Row constants) {
    const fs::path path = part.file.relative_path();
    layout_.files.push_back({reading_.log.folder() / path,
                             {path.filename(), false, part.file.size, part.file.modified_time},
                             {},
                             std::move(constants)});
    if (!part.file.deletion_vector.is_null() || !part.only.is_null()) filtered_.emplace(part.number, std::move(part));
  }

  void begin(ScanRequest request, const TableProvider& table) {
    ids_at_ = request.columns.size();
    fields_ = table.columns(request);
    if (!filtered_.empty()) request.columns.push_back(*layout_.row_ids);
    const auto files = sql::mapped(layout_.files, [](const DataFile& file) { return &file; });
    rows_ = format_->scan({layout_, files, request, table.columns(request)});
  }

  std::optional<Batch> next() {
    while (std::optional<Batch> batch = rows_()) {
      pad_columns(*batch);
      if (filtered_.empty()) return batch;
      const VectorReader ids(batch->column(ids_at_), Kind::int64);
      std::vector<sel_t> kept;
      Value id;
      for (sel_t row = 0; row < batch->size(); ++row) {
        ids.read(row, id);
        if (is_there(id.int64())) kept.push_back(row);
      }
      if (kept.empty()) continue;
      if (kept.size() < batch->size()) batch->keep(kept);
      return batch;
    }
    return std::nullopt;
  }

 private:
  // Delta stores a CHAR as it was given.
  void pad_columns(Batch& batch) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].type.padding() == 0) continue;
      Batch padded({fields_[i]});
      const VectorReader reader(batch.column(i), Kind::string);
      const VectorWriter writer(padded.column(0), Kind::string);
      Value value;
      for (std::size_t row = 0; row < batch.size(); ++row) {
        reader.read(row, value);
        sql::pad(value.text, fields_[i].type.padding());
        writer.write(row, value);
      }
      batch.share(i, padded, 0, Kind::string);
    }
  }

  // The rows of a file come together.
  bool is_there(std::int64_t id) {
    if (current_ == nullptr || current_->number != id >> row_bits) {
      current_ = &filtered_.at(id >> row_bits);
      deleted_ = reading_.log.deleted_rows(current_->file.deletion_vector);
      only_ = reading_.log.deleted_rows(current_->only);
    }
    const std::int64_t row = id - (current_->number << row_bits);
    return !std::ranges::binary_search(deleted_, row) &&
           (current_->only.is_null() || std::ranges::binary_search(only_, row));
  }

  const DeltaReading& reading_;
  FileLayout layout_;
  std::unique_ptr<FileFormat> format_;
  std::map<std::int64_t, FilePart> filtered_;
  const FilePart* current_ = nullptr;
  std::vector<std::int64_t> deleted_, only_;
  std::vector<Field> fields_;
  std::size_t ids_at_ = 0;
  BatchReader rows_;
};

class DeltaRows final : public TableProvider {
 public:
  DeltaRows(std::vector<Field> columns, DeltaReading reading, DeltaSchema schema,
            std::function<std::vector<FilePart>()> parts)
      : TableProvider(std::move(columns)),
        reading_(std::move(reading)),
        schema_(std::move(schema)),
        parts_(std::move(parts)) {}

  BatchReader scan(const ScanRequest& request) const override { return in_turn(scan_parts(request)); }
  bool has_parts() const override { return true; }

  std::vector<BatchReader> scan_parts(const ScanRequest& given) const override {
    ScanRequest request = given;
    std::erase_if(request.filters,
                  [&](const sql::ColumnFilter& filter) { return columns()[filter.column].type.padding() > 0; });
    constexpr std::int64_t part_bytes = 16 << 20;
    const sql::ZoneScope zone(zone_);
    std::vector<BatchReader> readers;
    std::map<std::pair<bool, bool>, std::shared_ptr<Run>> runs;
    std::int64_t bytes = 0;
    const auto end_part = [&] {
      std::vector<BatchReader> alike;
      for (const auto& [kind, run] : std::exchange(runs, {})) {
        run->begin(request, *this);
        alike.emplace_back([run] { return run->next(); });
      }
      readers.push_back(in_turn(std::move(alike)));
      bytes = 0;
    };
    for (FilePart& part : parts_()) {
      Row constants = constants_of(part);
      if (!may_hold(part.file, constants, request.filters)) continue;
      if (bytes >= part_bytes) end_part();
      bytes += part.file.size;
      std::shared_ptr<Run>& run =
          runs[{part.holds_first_added, !part.file.deletion_vector.is_null() || !part.only.is_null()}];
      if (!run) run = std::make_shared<Run>(reading_, in_files(part.holds_first_added), columns().size() - 1);
      run->add(std::move(part), std::move(constants));
    }
    end_part();
    return readers;
  }

 private:
  // The log has the last word on a partition's value, so that column gets a name that no file has.
  std::vector<Field> in_files(bool holds_first_added) const {
    std::vector<Field> stored = schema_.stored;
    for (const std::size_t index : schema_.partitions) stored[index].name = "\x02";
    if (holds_first_added) stored.push_back(columns()[stored.size()]);
    return stored;
  }

  Row constants_of(const FilePart& part) const {
    Row row(schema_.columns.size());
    for (const std::size_t index : schema_.partitions) {
      const Json text = part.file.partition_values.value(schema_.stored[index].name, Json());
      if (text.is_null() || text == Json("")) continue;
      const Field& column = schema_.columns[index];
      const auto value = try_cast_value(Value::of_text(text), Kind::string, column.type);
      if (!value)
        throw Error("INVALID_PARTITION_VALUE", fmt::format("{} does not fit the {} column `{}`.", to_text(text),
                                                           to_string(column.type), column.name));
      row[index] = *value;
    }
    row.insert(row.end(), part.constants.begin(), part.constants.end());
    row.push_back(Value::of_integer(part.number << row_bits));
    return row;
  }

  bool may_hold(const LogFile& file, const Row& constants, const std::vector<sql::ColumnFilter>& filters) const {
    std::optional<Json> statistics;
    return std::ranges::all_of(filters, [&](const sql::ColumnFilter& filter) {
      if (filter.column >= schema_.columns.size()) return true;
      if (schema_.is_partition(filter.column)) return filter.passes(constants[filter.column]);
      if (!statistics) statistics = Json::parse(file.statistics, nullptr, false);
      const Field& column = schema_.stored[filter.column];
      return may_pass(filter, bound(*statistics, column, false), bound(*statistics, column, true));
    });
  }

  DeltaReading reading_;
  DeltaSchema schema_;
  std::function<std::vector<FilePart>()> parts_;
  const TimeZone& zone_ = sql::session_zone();
};

}  // namespace

TableProviderPtr delta_rows(DeltaReading reading, DeltaSchema schema, const std::vector<Field>& added,
                            std::function<std::vector<FilePart>()> parts) {
  // Fields go by their place in DuckDB, so only the reader of files needs their stored names.
  std::vector<Field> columns = schema.stored;
  columns.insert(columns.end(), added.begin(), added.end());
  columns.push_back({"id", Kind::int64});
  return std::make_shared<DeltaRows>(std::move(columns), std::move(reading), std::move(schema), std::move(parts));
}

}  // namespace rowcall::warehouse
