#include "api/thrift/row_sets.h"

#include <map>

#include <fmt/format.h>

#include "api/thrift/wire.h"
#include "warehouse/arrow_values.h"

namespace rowcall::api {
namespace {

using sql::Kind;

// A driver cannot read a result that has no columns, so Spark gives this one for a statement with no rows.
Fields or_placeholder(Fields columns) {
  return columns.empty() ? Fields{{"Result", Kind::string}} : std::move(columns);
}

// Gives `use` the list that holds the type's values.
template <typename Use>
void with_list(hive::TColumn& column, const sql::Type& type, const Use& use) {
  const auto choose = [&](auto& list, auto set) {
    if (list.values.empty()) (column.*set)({});
    use(list);
  };
  using Column = hive::TColumn;
  switch (type.kind()) {
    case Kind::boolean:
      return choose(column.boolVal, &Column::__set_boolVal);
    case Kind::int8:
      return choose(column.byteVal, &Column::__set_byteVal);
    case Kind::int16:
      return choose(column.i16Val, &Column::__set_i16Val);
    case Kind::int32:
      return choose(column.i32Val, &Column::__set_i32Val);
    case Kind::int64:
      return choose(column.i64Val, &Column::__set_i64Val);
    case Kind::float32:
    case Kind::float64:
      return choose(column.doubleVal, &Column::__set_doubleVal);
    case Kind::binary:
      return choose(column.binaryVal, &Column::__set_binaryVal);
    default:
      return choose(column.stringVal, &Column::__set_stringVal);
  }
}

std::vector<hive::TColumn> empty_lists(const Fields& columns) {
  std::vector<hive::TColumn> lists(columns.size());
  for (std::size_t i = 0; i < lists.size(); ++i) with_list(lists[i], columns[i].type, [](auto&) {});
  return lists;
}

// A chunk is a TRowSet.
class ColumnsEncoding final : public Encoding {
 public:
  explicit ColumnsEncoding(Fields columns) : columns_(std::move(columns)), lists_(columns_.size()) {}

  std::int64_t add(const ArrowArray& batch, std::int64_t first, std::int64_t /*end*/, std::size_t room) override {
    if (bytes_ >= room) return 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const sql::Type& type = columns_[i].type;
      with_list(lists_[i], type,
                [&](auto& list) { append(list, warehouse::arrow_value(*batch.children[i], type, first), type); });
    }
    return 1;
  }

  std::size_t bytes() const override { return bytes_; }

  std::string take_chunk() override {
    hive::TRowSet rows;
    rows.columns = std::exchange(lists_, std::vector<hive::TColumn>(columns_.size()));
    rows.__isset.columns = true;
    bytes_ = 0;
    std::string chunk;
    rows.write(writer_to(chunk).get());
    return chunk;
  }

 private:
  template <typename List>
  void append(List& list, const sql::Value& value, const sql::Type& type) {
    using Item = decltype(list.values)::value_type;
    const std::size_t row = list.values.size();
    if (row % 8 == 0) list.nulls += '\0';
    if (value.is_null) list.nulls.back() = static_cast<char>(list.nulls.back() | 1 << row % 8);
    bytes_ += sizeof(Item);
    if constexpr (std::is_same_v<Item, std::string>) {
      bytes_ += list.values.emplace_back(value.is_null ? "" : hive_text(value, type)).size();
    } else if constexpr (std::is_same_v<Item, double>) {
      // Thrift has no FLOAT, and 0.1 should arrive as 0.1.
      const bool is_float = type.is(Kind::float32);
      list.values.push_back(is_float ? std::strtod(fmt::to_string(static_cast<float>(value.real)).c_str(), nullptr)
                                     : value.real);
    } else {
      list.values.push_back(static_cast<Item>(value.integer));
    }
  }

  Fields columns_;
  std::vector<hive::TColumn> lists_;
  std::size_t bytes_ = 0;
};

hive::TTypeEntry entry_of(const sql::Type& type) {
  using enum hive::TTypeId::type;
  static const std::map<Kind, hive::TTypeId::type> ids{{Kind::null, NULL_TYPE},
                                                       {Kind::boolean, BOOLEAN_TYPE},
                                                       {Kind::int8, TINYINT_TYPE},
                                                       {Kind::int16, SMALLINT_TYPE},
                                                       {Kind::int32, INT_TYPE},
                                                       {Kind::int64, BIGINT_TYPE},
                                                       {Kind::decimal, DECIMAL_TYPE},
                                                       {Kind::float32, FLOAT_TYPE},
                                                       {Kind::float64, DOUBLE_TYPE},
                                                       {Kind::binary, BINARY_TYPE},
                                                       {Kind::date, DATE_TYPE},
                                                       {Kind::timestamp_ntz, TIMESTAMP_TYPE},
                                                       {Kind::timestamp, TIMESTAMP_TYPE},
                                                       {Kind::year_month, INTERVAL_YEAR_MONTH_TYPE},
                                                       {Kind::day_time, INTERVAL_DAY_TIME_TYPE},
                                                       {Kind::array, ARRAY_TYPE},
                                                       {Kind::map, MAP_TYPE},
                                                       {Kind::structure, STRUCT_TYPE}};
  hive::TTypeEntry entry;
  entry.primitiveEntry.type = ids.contains(type.kind()) ? ids.at(type.kind()) : STRING_TYPE;
  if (!type.is(Kind::decimal)) return entry;
  hive::TTypeQualifiers digits;
  digits.qualifiers["precision"].i32Value = type.precision();
  digits.qualifiers["scale"].i32Value = type.scale();
  entry.primitiveEntry.__set_typeQualifiers(digits);
  return entry;
}

}  // namespace

ResultForm columns_form() {
  return {.encode = [](Fields columns) { return std::make_unique<ColumnsEncoding>(std::move(columns)); },
          .is_for_thrift = true};
}

ResultForm arrow_form(const hive::TSparkArrowTypes& native) {
  const ArrowTypes types{native.timestampAsArrow, native.decimalAsArrow, native.complexTypesAsArrow,
                         native.intervalTypesAsArrow, native.nullTypeAsArrow};
  return {.encode = [types](Fields columns) { return arrow_encoding(or_placeholder(std::move(columns)), types); },
          .is_arrow = true,
          .is_for_thrift = true};
}

hive::TGetResultSetMetadataResp metadata_of(const Result& result) {
  hive::TGetResultSetMetadataResp metadata;
  metadata.__isset.schema = true;
  for (const sql::Field& field : or_placeholder(warehouse::fields_of(result.columns))) {
    hive::TColumnDesc& column = metadata.schema.columns.emplace_back();
    column.columnName = field.name;
    column.typeDesc.types = {entry_of(field.type)};
    column.position = static_cast<int>(metadata.schema.columns.size());
  }
  metadata.resultFormat =
      result.form.is_arrow ? hive::TSparkRowSetType::ARROW_BASED_SET : hive::TSparkRowSetType::COLUMN_BASED_SET;
  metadata.lz4Compressed = result.form.is_compressed;
  if (result.form.is_arrow) metadata.__set_arrowSchema(result.head);
  return metadata;
}

std::size_t page_end(const Result& result, std::size_t first, std::int64_t rows_max, std::int64_t bytes_max) {
  constexpr std::size_t page_bytes_max = 8 * limits::mebibyte;
  const std::size_t room = bytes_max > 0 ? std::min<std::size_t>(bytes_max, page_bytes_max) : page_bytes_max;
  const std::vector<Result::Chunk>& chunks = result.chunks;
  const auto fits = [&](const Result::Chunk& chunk) {
    return chunk.start + chunk.bytes - chunks[first].start <= room &&
           (rows_max <= 0 || chunk.row_offset + chunk.row_count - chunks[first].row_offset <= rows_max);
  };
  std::size_t end = std::min(first + 1, chunks.size());
  while (result.form.is_arrow && end < chunks.size() && fits(chunks[end])) ++end;
  return end;
}

hive::TRowSet page_of(const Result& result, std::size_t first, std::size_t end) {
  hive::TRowSet page;
  if (result.form.is_arrow) {
    page.__isset.arrowBatches = true;
    for (std::size_t i = first; i < end; ++i) {
      hive::TSparkArrowBatch& batch = page.arrowBatches.emplace_back();
      batch.batch = result.read(result.chunks[i]);
      batch.rowCount = result.chunks[i].row_count;
    }
  } else if (first < end) {
    std::string chunk = result.read(result.chunks[first]);
    page.read(reader_of(chunk, INT32_MAX).get());
  } else {
    page.__set_columns(empty_lists(or_placeholder(warehouse::fields_of(result.columns))));
  }
  page.startRowOffset = first < end ? result.chunks[first].row_offset : result.rows;
  return page;
}

}  // namespace rowcall::api
