#include "warehouse/arrow_wire.h"

#include <arrow/c/abi.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sql/syntax/parse.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {
namespace {

// In the last chunk every text is NULL.
constexpr const char* varied_rows = R"(
  SELECT id, NULL AS nothing, if(id % 5 = 0, NULL, id % 3 = 0) AS flag, if(id < 3000, repeat('x', int(id % 20)), NULL) AS text,
    CAST(id AS DECIMAL(6, 1)) AS amount, if(id % 4 = 0, NULL, array_repeat(array(id, NULL), int(id % 3))) AS list,
    if(id % 6 = 0, NULL, named_struct('lookup', map(string(id), date_add(DATE'2024-01-01', int(id))))) AS record
  FROM range({}) WHERE id % 11 > 1)";

class ArrowWire : public testing::Test {
 protected:
  // A stream for each chunk.
  std::vector<std::string> encoded(const std::string& query) {
    std::vector<std::string> streams;
    std::optional<ArrowEncoder> encoder;
    const auto begin = [&](const std::vector<Column>& given, const ArrowSchema& schema) {
      columns_ = given;
      encoder.emplace(schema);
    };
    const auto add = [&](const ArrowArray& batch) {
      encoder->add(batch);
      streams.push_back(encoder->take('P').substr(1));
    };
    session_->fetch_arrow({query}, {begin, add}, {});
    return streams;
  }

  sql::Type row_type() const {
    std::vector<sql::Field> fields;
    fields.reserve(columns_.size());
    for (const Column& column : columns_) fields.push_back({column.name, sql::parse_type(column.type, 0)});
    return sql::Type::nested(sql::Kind::structure, fields);
  }

  std::vector<std::string> rows(const std::string& query) {
    return session_->execute({query}, {100'000, 100'000'000}, {})->rows;
  }

  ScratchFolder folder_;
  warehouse::Warehouse warehouse_{folder_.path() / "warehouse"};
  std::unique_ptr<warehouse::Session> session_ = warehouse_.connect();
  std::vector<Column> columns_;
};

TEST_F(ArrowWire, RowsComeBackAsTheyLeft) {
  const std::string query = fmt::format(varied_rows, 7000);
  std::vector<ArrowBatch> batches;
  for (std::string& stream : encoded(query)) batches.push_back(decode_arrow(std::move(stream), row_type()));
  session_->register_rows("registered", columns_, batches);
  EXPECT_GT(batches.size(), 1);
  EXPECT_TRUE(rows("SELECT * FROM registered") == rows(query));
}

TEST_F(ArrowWire, LentRowsAreFreedWithTheirSession) {
  const std::string bytes = encoded("SELECT 1 AS n").at(0);
  ArrowBatch batch = decode_arrow(bytes, row_type());
  const std::weak_ptr<const ArrowArray> watched = batch;
  session_->register_rows("registered", columns_, {std::exchange(batch, nullptr)});
  EXPECT_EQ(rows("SELECT n FROM registered"), std::vector<std::string>{R"({"n":1})"});
  session_.reset();
  EXPECT_TRUE(watched.expired());
}

TEST_F(ArrowWire, BytesThatAreCutOrOfAnotherTypeAreRefused) {
  const std::string bytes = encoded(fmt::format(varied_rows, 9)).at(0);
  const sql::Type type = row_type();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_arrow(bytes.substr(0, size), type), Error) << size;
  for (const char* other : {"STRUCT<n: BIGINT>", "STRUCT<n: STRING>", "STRUCT<n: ARRAY<INT>>", "INT"})
    EXPECT_THROW(decode_arrow(encoded("SELECT 1 AS n").at(0), sql::parse_type(other, 0)), Error) << other;
}

TEST_F(ArrowWire, OffsetsAndSizesThatLeadOutsideTheBytesAreRefused) {
  const std::string bytes = encoded("SELECT repeat('x', 1000 + int(id)) AS text FROM range(2)").at(0);
  // The offset between the two texts, and then the size of their buffer.
  const auto with = [&](auto right, decltype(right) wrong) {
    const auto raw = [](const auto& number) {
      return std::string_view(reinterpret_cast<const char*>(&number), sizeof number);
    };
    return std::string(bytes).replace(bytes.find(raw(right)), sizeof right, raw(wrong));
  };
  EXPECT_EQ(decode_arrow(with(std::int32_t{1000}, 999), row_type())->length, 2);
  for (const std::int32_t offset : {-1, 2002})
    EXPECT_THROW(decode_arrow(with(std::int32_t{1000}, offset), row_type()), Error) << offset;
  for (const std::int64_t size : {-1, 2000, 9000})
    EXPECT_THROW(decode_arrow(with(std::int64_t{2001}, size), row_type()), Error) << size;
}

}  // namespace
}  // namespace rowcall::warehouse
