#include <fmt/format.h>

#include "api/results/encoding.h"
#include "base/json_text.h"
#include "warehouse/arrow_values.h"

namespace rowcall::api {
namespace {

class JsonEncoding final : public Encoding {
 public:
  explicit JsonEncoding(Fields columns) : columns_(std::move(columns)) {}

  std::int64_t add(const ArrowArray& batch, std::int64_t first, std::int64_t /*end*/, std::size_t room) override {
    const std::string json = row_json(batch, first);
    if (chunk_.size() + json.size() > room) return 0;
    chunk_.append(chunk_.empty() ? "[" : ",").append(json);
    return 1;
  }

  std::size_t bytes() const override { return chunk_.size(); }
  std::string take_chunk() override { return std::exchange(chunk_, {}) + "]"; }

 private:
  std::string row_json(const ArrowArray& batch, std::int64_t row) const {
    std::vector<std::string> values(columns_.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const sql::Value value = warehouse::arrow_value(*batch.children[i], columns_[i].type, row);
      append_json(values[i], value, columns_[i].type);
      if (!value.is_null && !values[i].starts_with('"')) values[i] = json_quote(values[i]);
    }
    return json_array(values);
  }

  Fields columns_;
  std::string chunk_;
};

}  // namespace

std::unique_ptr<Encoding> json_encoding(Fields columns) { return std::make_unique<JsonEncoding>(std::move(columns)); }

std::string hive_text(const sql::Value& value, const sql::Type& type) {
  if (type.is_nested()) {
    std::string json;
    append_json(json, value, type);
    return json;
  }
  if (!type.is_interval()) return to_text(value, type);
  const char* sign = value.integer < 0 ? "-" : "";
  const auto size = static_cast<std::uint64_t>(value.integer < 0 ? -value.integer : value.integer);
  if (type.is(sql::Kind::year_month)) return fmt::format("{}{}-{}", sign, size / 12, size % 12);
  const std::uint64_t seconds = size / 1'000'000;
  return fmt::format("{}{} {:02}:{:02}:{:02}.{:06}000", sign, seconds / 86'400, seconds / 3600 % 24, seconds / 60 % 60,
                     seconds % 60, size % 1'000'000);
}

}  // namespace rowcall::api
