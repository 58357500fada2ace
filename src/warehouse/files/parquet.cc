#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/cast.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/record_scan.h"
#include "warehouse/files/stored_types.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Type;
using sql::Value;

using Numbering = ParquetEngine::Numbering;
using Files = std::span<const DataFile* const>;
using Schemas = std::map<const DataFile*, ParquetEngine::Schema>;

// One query reads so many files, each of which takes two descriptors.
constexpr std::size_t group_files = 64;

std::vector<Descriptor> open_all(Files files) { return sql::mapped(files, &DataFile::open); }

// An error does not tell which of the files it is about, so each is then tried alone.
template <typename Work, typename Probe>
auto blaming(Files files, Work work, Probe probe) try {
  return work();
} catch (const Error& error) {
  if (error.problem().code == "CANCELED") throw;
  for (std::size_t i = 0; files.size() > 1 && i < files.size(); ++i)
    naming(*files[i], [&] { probe(files.subspan(i, 1)); });
  throw unreadable(*files[0], error.problem());
}

void add_schemas(ParquetEngine& engine, Files files, Schemas& schemas) {
  const auto read = [&](Files some) { return engine.schemas(open_all(some)); };
  const std::vector<ParquetEngine::Schema> found = blaming(files, [&] { return read(files); }, read);
  for (std::size_t i = 0; i < files.size(); ++i) schemas[files[i]] = found[i];
}

// Reads some files that have the same columns.
class Group {
 public:
  Group(ParquetEngine& engine, const FileScan& scan, Files files, ParquetEngine::Schema schema)
      : engine_(engine), scan_(scan), files_(files), schema_(std::move(schema)) {
    const std::vector<Field>& stored = scan.layout.stored;
    std::vector<std::optional<std::size_t>> in_file(stored.size());
    for (std::size_t i = 0; i < schema_->size(); ++i) {
      const Field& column = (*schema_)[i];
      const std::size_t place = index_of(stored, column.name);
      const bool rescues = !scan.layout.options.rescued_column.empty();
      if (place < stored.size() && (!rescues || is_readable_as(column.type, stored[place].type))) {
        in_file[place] = i;
      } else if (rescues && std::ranges::count(scan.request.columns, rescued_place_) > 0 &&
                 index_of(scan.layout.partitions, column.name) == scan.layout.partitions.size()) {
        chosen_.push_back(i);
        ++rescued_count_;
      }
    }
    for (const std::size_t place : scan.request.columns) {
      const auto found = place < stored.size() ? in_file[place] : std::nullopt;
      sources_.push_back(found ? std::optional(chosen_.size()) : std::nullopt);
      if (!found) numbering_ = std::max(numbering_, place == scan.layout.row_ids ? Numbering::rows : Numbering::files);
      if (!found) continue;
      const Field& column = (*schema_)[chosen_.emplace_back(*found)];
      if (is_readable_as(column.type, stored[place].type)) continue;
      throw Error("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
                  fmt::format("Its column `{}` is {}, not {}.", column.name, to_string(column.type),
                              to_string(stored[place].type)));
    }
    for (sql::ColumnFilter filter : scan.request.filters) {
      // Parquet's ranges leave out NaN.
      if (filter.column >= stored.size() || !in_file[filter.column] || filter.type.is_floating() ||
          filter.type.is_nested())
        continue;
      const Type& type = stored[filter.column].type;
      filter.column = *in_file[filter.column];
      if ((*schema_)[filter.column].type == type) filters_.push_back(std::move(filter));
    }
    for (const DataFile* file : files) constants_.push_back(scan.layout.constants_of(*file));
  }

  std::optional<Batch> next() {
    const auto read_through = [&](Files some) {
      for (const BatchReader rows = open(some); const auto batch = rows();) typed(*batch);
    };
    return blaming(
        files_,
        [&]() -> std::optional<Batch> {
          if (!rows_) rows_ = open(files_);
          const std::optional<Batch> batch = rows_();
          return batch ? std::optional(typed(*batch)) : std::nullopt;
        },
        read_through);
  }

 private:
  BatchReader open(Files files) const {
    return engine_.read(open_all(files), *schema_, chosen_, filters_, numbering_, scan_.layout.stop);
  }

  Value rescued(const Batch& read, std::size_t row, const DataFile& file) const {
    std::vector<sql::JsonNode> values;
    for (std::size_t i = 0; i < rescued_count_; ++i) {
      const Field& column = (*schema_)[chosen_[i]];
      Value value;
      VectorReader(read.column(i), column.type).read(row, value);
      rescue(values, column, value);
    }
    return rescued_text(std::move(values), file);
  }

  Batch typed(const Batch& read) const {
    Batch result(scan_.columns);
    const std::size_t rows = read.size();
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const Type& type = scan_.columns[i].type;
      const Type given = sources_[i] ? (*schema_)[chosen_[*sources_[i]]].type : Kind::int64;
      if (sources_[i] && given == type && !type.is_nested()) {
        result.share(i, read, *sources_[i], type);
        continue;
      }
      const VectorReader reader(read.column(sources_[i].value_or(chosen_.size())), given);
      const VectorWriter writer(result.column(i), type);
      Value value;
      for (std::size_t row = 0; row < rows; ++row) {
        reader.read(row, value);
        if (rescued_count_ > 0 && scan_.request.columns[i] == rescued_place_) {
          writer.write(row, rescued(read, row, *files_[value.int64() >> ParquetEngine::row_bits]));
        } else if (sources_[i] && given != type) {
          writer.write(row, cast_by_name(value, given, type));
        } else if (sources_[i]) {
          writer.write(row, value);
        } else {
          const std::size_t place = scan_.request.columns[i];
          const Value& constant = constants_[value.int64() >> ParquetEngine::row_bits][place];
          if (place == scan_.layout.row_ids)
            value.integer = constant.integer + value.int64() % (std::int64_t{1} << ParquetEngine::row_bits);
          writer.write(row, place == scan_.layout.row_ids ? value : constant);
        }
      }
    }
    result.set_size(rows);
    return result;
  }

  ParquetEngine& engine_;
  const FileScan& scan_;
  Files files_;
  ParquetEngine::Schema schema_;
  const std::size_t rescued_place_ = scan_.layout.stored.size() + scan_.layout.partitions.size();
  std::size_t rescued_count_ = 0;
  std::vector<std::size_t> chosen_;                  // Of the files' columns. Those that are rescued come first.
  std::vector<std::optional<std::size_t>> sources_;  // For each of the scan's columns, its place among those.
  std::vector<sql::ColumnFilter> filters_;
  Numbering numbering_ = Numbering::none;
  std::vector<Row> constants_;
  BatchReader rows_;
};

class ParquetFormat final : public FileFormat {
 public:
  ParquetFormat(ParquetEngine& engine, const FileOptions& options) : engine_(engine), options_(options) {}

  std::vector<Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) override {
    std::vector<Field> columns;
    for (auto next = files.begin(); next != files.end() && (columns.empty() || options_.merges_schemas);) {
      if (stop.stop_requested()) throw canceled();
      std::vector<const DataFile*> group;
      while (next != files.end() && group.size() < (options_.merges_schemas ? group_files : 1))
        group.push_back(&*next++);
      add_schemas(engine_, group, schemas_);
      for (const DataFile* file : group) naming(*file, [&] { merge_fields(columns, *schemas_[file]); });
    }
    return columns;
  }

  BatchReader scan(FileScan given) const override {
    return [this, scan = std::make_shared<FileScan>(std::move(given)), schemas = schemas_, done = std::size_t{0},
            group = std::shared_ptr<Group>()]() mutable -> std::optional<Batch> {
      while (true) {
        if (std::optional<Batch> batch = group ? group->next() : std::nullopt) return batch;
        group = nullptr;
        Files files = Files(scan->files).subspan(done, std::min(group_files, scan->files.size() - done));
        if (files.empty()) return std::nullopt;
        const auto is_unknown = [&](const DataFile* file) { return !schemas.contains(file); };
        if (const auto first = std::ranges::find_if(files, is_unknown); first != files.end())
          add_schemas(engine_, {first, files.end()}, schemas);
        const ParquetEngine::Schema schema = schemas[files[0]];
        files = {files.begin(),
                 std::ranges::find_if(files, [&](const DataFile* file) { return schemas[file] != schema; })};
        done += files.size();
        group = naming(*files[0], [&] { return std::make_shared<Group>(engine_, *scan, files, schema); });
      }
    };
  }

 private:
  ParquetEngine& engine_;
  const FileOptions& options_;
  Schemas schemas_;  // Of the files that were examined.
};

}  // namespace

std::unique_ptr<FileFormat> parquet_format(ParquetEngine& engine, const FileOptions& options) {
  return std::make_unique<ParquetFormat>(engine, options);
}

}  // namespace rowcall::warehouse
