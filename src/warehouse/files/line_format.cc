#include "warehouse/files/line_format.h"

namespace rowcall::warehouse {
namespace {

class TextFormat final : public LineFormat {
 public:
  using LineFormat::LineFormat;

  std::vector<sql::Field> examine(const std::vector<DataFile>& /*files*/, const std::stop_token& /*stop*/) override {
    return {{"value", sql::Kind::string}};
  }

  std::function<RecordReader(TextFile)> open(TextFile& /*text*/, const std::vector<sql::Field>& columns,
                                             const std::vector<bool>& /*wanted*/) const override {
    if (columns.size() != 1 || !columns[0].type.is(sql::Kind::string))
      throw Error("INVALID_OPTION_VALUE", "Text has one column, which is a STRING.");
    return [](TextFile part) {
      return [lines = std::move(part)](Record& record) mutable {
        record.values[0].is_null = false;
        return lines.next(record.values[0].text);
      };
    };
  }
};

}  // namespace

BatchReader LineFormat::scan(FileScan scan) const {
  if (options_.dialect.multi_line) {
    return scan_whole_files(std::move(scan), [this](const DataFile& file, const auto& columns, const auto& wanted) {
      TextFile text = text_of(file);
      const auto open_rest = open(text, columns, wanted);
      return open_rest(std::move(text));
    });
  }
  return scan_in_parts(std::move(scan), [this](const DataFile& file, const auto& columns, const auto& wanted) {
    const auto text = std::make_shared<TextFile>(text_of(file));
    return [text, open_part = open(*text, columns, wanted)] {
      std::optional<TextFile> part = text->take_part();
      return part ? open_part(*std::move(part)) : nullptr;
    };
  });
}

std::unique_ptr<FileFormat> text_format(const FileOptions& options) { return std::make_unique<TextFormat>(options); }

}  // namespace rowcall::warehouse
