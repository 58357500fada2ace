#include "cli/spreadsheet.h"

#include <gtest/gtest.h>

namespace rowcall::cli {
namespace {

TEST(Spreadsheet, AnExistingColumnTakesNoNumberThatItWouldChange) {
  const sql::Object table{.kind = sql::ObjectKind::table, .columns = {{"k", sql::Type::decimal(5, 1)}}};
  const auto load = [&](const std::string& value) {
    return typed_rows(read_sheet("k\n" + value, "a.csv", {.header_line = 1}), &table);
  };
  for (const char* value : {"0", "-0.5", "+7", "1.50"}) EXPECT_NO_THROW(load(value)) << value;
  for (const char* value : {"007", "-007", "+0049", "-1.25"}) EXPECT_THROW(load(value), Error) << value;
}

}  // namespace
}  // namespace rowcall::cli
