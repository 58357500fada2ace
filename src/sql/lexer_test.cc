#include "sql/lexer.h"

#include <gtest/gtest.h>

#include "sql/markers.h"

namespace rowcall::sql {
namespace {

std::string tokens(std::string_view text) {
  std::string shown;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    shown.append(token.text).append("|");
  }
  return shown;
}

std::string markers(std::string_view text) {
  std::string shown;
  for (const Marker& marker : find_markers(text, {"", 10, 5}))
    shown += marker.name + " " + to_string(marker.place) + "|";
  return shown;
}

TEST(Lexer, SplitsNumbersNamesAndSymbols) {
  EXPECT_EQ(tokens("1.5e-3BD+.5<=>1x t.2a 7L"), "1.5e-3BD|+|.5|<=>|1x|t|.|2a|7L|");
  EXPECT_EQ(tokens("a/* x /* y */ ; */b -- c\n`d``e`\u3000名前"), "a|b|`d``e`|名前|");
}

TEST(Lexer, ReadsEscapes) {
  EXPECT_EQ(string_value(Lexer(R"('a\n\'''\%\q\101\u00e9\uD83D\uDE00')").next()), "a\n''\\%qAé😀");
  EXPECT_EQ(string_value(Lexer(R"(r'a\n')").next()), "a\\n");
}

TEST(Markers, AreFoundWithTheirPlaces) {
  EXPECT_EQ(markers("SELECT :a,\n'é', {{ b }}, `{{c}}`, x=:d"), "a line 10:12|b line 11:6|c line 11:15|d line 11:26|");
}

TEST(Markers, AreNotCastsPathsStringsOrComments) {
  EXPECT_EQ(markers("SELECT a::int, raw:owner, ':x {{y}}', CAST(s AS STRUCT<a:INT, b: INT>) -- :z\n, ':open"), "");
}

TEST(Markers, ALabelOrTheTextOfExecuteImmediateHoldsNone) {
  EXPECT_EQ(markers("BEGIN a:LOOP IF:b THEN EXECUTE IMMEDIATE 'SELECT :c' USING :d AS c; END IF; END LOOP; END"),
            "b line 10:20|d line 10:64|");
}

TEST(Markers, AStatementEndsAtASemicolonOutsideStringsAndComments) {
  EXPECT_TRUE(ends_statement("SELECT 1; -- done"));
  EXPECT_TRUE(ends_statement("BEGIN a: BEGIN END; IF x THEN SELECT begin, CASE WHEN b THEN 1 END; END IF; END;"));
  EXPECT_TRUE(ends_statement("BEGIN TRANSACTION;"));
  EXPECT_FALSE(ends_statement("SELECT 1; BEGIN BEGIN SELECT 1; END; WHILE x DO SELECT 2; END WHILE;"));
  for (const char* text : {"", "SELECT ';", "SELECT 1 -- ;", "SELECT 1; /* open", "SELECT 1; SELECT"}) {
    EXPECT_FALSE(ends_statement(text)) << text;
  }
}

}  // namespace
}  // namespace rowcall::sql
