// What Spark's recorded answers cannot show: Databricks' own functions, refusals, limits and restarts.
#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using Functions = WarehouseTest;

TEST_F(Functions, ThoseOnlyOnDatabricks) {
  EXPECT_EQ(run("SELECT charindex('語', '日本語語'), charindex('a', 'abca', 2), getdate() = now()"), "3,4,true");
  EXPECT_EQ(run("SET TIMEZONE = +01:00; SELECT string(timestamp_seconds(0))"), "1970-01-01 01:00:00");
  EXPECT_EQ(run("RESET TIMEZONE; SELECT string(timestamp_seconds(0))"), "1970-01-01 00:00:00");
}

TEST_F(Functions, AStoredViewKeepsItsTimeZone) {
  must("SET TIME ZONE 'Asia/Tokyo'; CREATE VIEW v AS SELECT hour(timestamp_seconds(id)) AS h FROM range(1)");
  reopen();
  EXPECT_EQ(run("SELECT h, hour(timestamp_seconds(id)) FROM v, range(1)"), "9,0");
}

TEST_F(Functions, SessionsDoNotShareATimeZone) {
  const std::string query = "SELECT DISTINCT string(timestamp_seconds(id % 1)) FROM range(300000)";
  must("SET TIME ZONE '-02:00'");
  EXPECT_EQ(run(query), "1969-12-31 22:00:00");
  EXPECT_EQ(outcome(*warehouse->connect(), {query}), "1970-01-01 00:00:00");
}

TEST_F(Functions, AResumedScriptKeepsItsTimeZone) {
  const Script script{"SET TIME ZONE 'Asia/Tokyo'; CREATE TABLE t (a INT); SELECT current_timezone() FROM gate"};
  EXPECT_EQ(outcome(*warehouse->connect({.receipt_key = "attempt"}), script), "TABLE_OR_VIEW_NOT_FOUND");
  reopen();
  must("CREATE TABLE gate AS SELECT 1 AS a");
  EXPECT_EQ(outcome(*warehouse->connect({.receipt_key = "attempt"}), script), "Asia/Tokyo");
}

TEST_F(Functions, EachRowIsEncryptedWithAVectorOfItsOwn) {
  EXPECT_EQ(run("SELECT count(DISTINCT aes_encrypt('a', repeat('k', 16))), count(DISTINCT randstr(20)) FROM range(50)"),
            "50,50");
}

TEST_F(Functions, WhatWouldDifferIsRefusedByName) {
  for (const auto& [call, name] : TextMap{{"rand(7)", "seed"},
                                          {"'é' RLIKE r'\\bé'", "\\b"},
                                          {"'ab' RLIKE '(?<=a*)b'", "look-behind"},
                                          {"try_to_timestamp('2024 CET', 'yyyy z')", "CET"},
                                          {"from_csv('\"a\"b\",c', 'a STRING')", "quote"},
                                          {"from_json('{\"a\": [1, x], \"b\": 1}', 'b INT')", "broken"},
                                          {"CAST(current_date AS VARIANT)", "DATE"},
                                          {"date_from_unix_date(2147483647 - int(id))", "last"},
                                          {"skewness(id) OVER ()", "OVER"}}) {
    const Problem refusal = problem({"SELECT " + call + " FROM range(1)"});
    EXPECT_EQ(refusal.code, "UNSUPPORTED_FEATURE") << call;
    EXPECT_THAT(refusal.message, testing::HasSubstr(name));
  }
}

TEST_F(Functions, HugeWorkIsRefused) {
  for (const std::string call :
       {"array_repeat(1, 2147483647)", "array_insert(array(1), 2147483647, 1)", "lpad(X'00', 2147483647)",
        "format_string('%999999999d', 1)", "randstr(2147483647)", "'a' RLIKE repeat('(', 100000)",
        "levenshtein(space(100000), space(100000))", "parse_json(repeat('[', 100000))"}) {
    EXPECT_THAT(run("SELECT " + call), testing::AnyOf("LIMIT_EXCEEDED", "SQL_TOO_COMPLEX")) << call;
  }
}

}  // namespace
}  // namespace rowcall::warehouse
