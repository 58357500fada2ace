#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/source.h"
#include "sql/values/cast.h"
#include "warehouse/files/orc/decoder.h"
#include "warehouse/files/record_scan.h"
#include "warehouse/files/stored_types.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;

OrcDecoder::Columns open_file(OrcDecoder& decoder, const DataFile& file) {
  OrcDecoder::Columns columns = decoder.open(file.open(), file.entry.size);
  std::set<std::string> names;
  for (const Field& field : columns.fields) {
    if (!names.insert(to_lower(field.name)).second)
      throw Error("COLUMN_ALREADY_EXISTS", fmt::format("Two of its columns are named `{}`.", field.name));
  }
  return columns;
}

void check_supported(const OrcDecoder::Columns& stored, std::size_t index) {
  if (stored.refused[index].empty()) return;
  throw sql::unsupported(
      0, fmt::format("the ORC type {} in the column `{}`", stored.refused[index], stored.fields[index].name),
      "Give a schema without that column.");
}

class OrcFormat final : public FileFormat {
 public:
  explicit OrcFormat(const FileOptions& options) : options_(options) {}

  std::vector<Field> examine(const std::vector<DataFile>& files, const std::stop_token& stop) override {
    OrcDecoder decoder(stop);
    std::vector<Field> columns;
    for (auto file = files.begin(); file != files.end() && (columns.empty() || options_.merges_schemas); ++file) {
      naming(*file, [&] {
        const OrcDecoder::Columns stored = open_file(decoder, *file);
        for (std::size_t i = 0; i < stored.fields.size(); ++i) check_supported(stored, i);
        merge_fields(columns, stored.fields);
      });
    }
    return columns;
  }

  BatchReader scan(FileScan scan) const override {
    const auto open = [this, decoder = std::make_shared<OrcDecoder>(scan.layout.stop)](
                          const DataFile& file, const auto& columns, const auto& wanted) {
      return reader(decoder, open_file(*decoder, file), columns, wanted);
    };
    return scan_whole_files(std::move(scan), open);
  }

 private:
  RecordReader reader(const std::shared_ptr<OrcDecoder>& decoder, const OrcDecoder::Columns& stored,
                      const std::vector<Field>& columns, const std::vector<bool>& wanted) const {
    // Old versions of Hive stored no names.
    const bool goes_by_position = options_.schema && std::ranges::all_of(stored.fields, [](const Field& field) {
                                    return field.name.starts_with("_col");
                                  });
    std::vector<std::size_t> chosen;
    std::vector<std::pair<Field, std::size_t>> sources;  // With no place if it is rescued.
    for (std::size_t i = 0; i < stored.fields.size(); ++i) {
      const Field& field = stored.fields[i];
      const std::size_t place = goes_by_position ? i : index_of(columns, field.name);
      const bool rescues = !options_.rescued_column.empty() &&
                           (place >= columns.size() || !is_readable_as(field.type, columns[place].type));
      if (!rescues && (place >= columns.size() || !wanted[place])) continue;
      check_supported(stored, i);
      if (!rescues && !is_readable_as(field.type, columns[place].type)) {
        throw sql::unsupported(0,
                               fmt::format("reading the {} column `{}` of ORC as {}", to_string(field.type), field.name,
                                           to_string(columns[place].type)),
                               "Read it as it is stored, and cast it.");
      }
      chosen.push_back(i);
      sources.emplace_back(field, rescues ? SIZE_MAX : place);
    }
    decoder->choose(chosen);
    return [decoder, sources, &columns](Record& record) {
      if (!decoder->next_row()) return false;
      for (const auto& [field, place] : sources) {
        sql::Value value = decoder->take(field.type);
        if (place == SIZE_MAX) {
          rescue(record.rescued, field, value);
        } else {
          record.values[place] = field.type == columns[place].type
                                     ? std::move(value)
                                     : cast_by_name(value, field.type, columns[place].type);
        }
      }
      return true;
    };
  }

  const FileOptions& options_;
};

}  // namespace

std::unique_ptr<FileFormat> orc_format(const FileOptions& options) { return std::make_unique<OrcFormat>(options); }

}  // namespace rowcall::warehouse
