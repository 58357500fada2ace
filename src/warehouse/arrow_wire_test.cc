#include "warehouse/arrow_wire.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sql/syntax/parse.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {
namespace {

// Filtering leaves DuckDB's chunks with odd lengths, so that bits are joined in the middle of a byte.
constexpr const char* varied_rows = R"(
  SELECT id, if(id % 5 = 0, NULL, id % 3 = 0) AS flag, if(id < 3000, repeat('x', int(id % 20)), NULL) AS text,
    CAST(id AS DECIMAL(6, 1)) AS amount, if(id % 4 = 0, NULL, array_repeat(array(id, NULL), int(id % 3))) AS list,
    if(id % 6 = 0, NULL, named_struct('lookup', map(string(id), date_add(DATE'2024-01-01', int(id))))) AS record
  FROM range({}) WHERE id % 11 > 1)";

class ArrowWire : public testing::Test {
 protected:
  std::string encoded(const std::string& query) {
    std::optional<ArrowEncoder> encoder;
    const auto begin = [&](const std::vector<Column>& given, const ArrowSchema& schema) {
      columns_ = given;
      encoder.emplace(schema);
    };
    session_->fetch_arrow({query}, {begin, [&](const ArrowArray& batch) { encoder->add(batch); }}, {});
    return encoder->take('P').substr(1);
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
  const std::string bytes = encoded(query);
  const ArrowBatch batch = decode_arrow(bytes, row_type());
  session_->lend_rows("twice", columns_, {batch, batch});
  const std::vector<std::string> once = rows(query);
  std::vector<std::string> expected = once;
  expected.insert(expected.end(), once.begin(), once.end());
  EXPECT_TRUE(rows("SELECT * FROM twice") == expected);
}

TEST_F(ArrowWire, LentRowsAreFreedWithTheirSession) {
  const std::string bytes = encoded("SELECT 1 AS n");
  ArrowBatch batch = decode_arrow(bytes, row_type());
  const std::weak_ptr<const ArrowArray> watched = batch;
  session_->lend_rows("lent", columns_, {std::exchange(batch, nullptr)});
  EXPECT_EQ(rows("SELECT n FROM lent"), std::vector<std::string>{R"({"n":1})"});
  session_.reset();
  EXPECT_TRUE(watched.expired());
}

TEST_F(ArrowWire, BytesThatAreCutOrOfAnotherTypeAreRefused) {
  const std::string bytes = encoded(fmt::format(varied_rows, 9));
  const sql::Type type = row_type();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_arrow(bytes.substr(0, size), type), Error) << size;
  for (const char* other : {"STRUCT<n: BIGINT>", "STRUCT<n: STRING>", "STRUCT<n: ARRAY<INT>>", "INT"})
    EXPECT_THROW(decode_arrow(encoded("SELECT 1 AS n"), sql::parse_type(other, 0)), Error) << other;
}

}  // namespace
}  // namespace rowcall::warehouse
