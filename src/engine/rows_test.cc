#include "engine/rows.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace rowcall::engine {
namespace {

using Matches = std::vector<std::optional<Index>>;
constexpr std::string_view row = R"({"market":"NL","floor":9007199254740993,"note":"a=b","gone":null})";

TEST(RowFilter, TakesAnyValueOfAColumnAndAllColumns) {
  EXPECT_TRUE(RowFilter({"market=UK", "market=NL"}).matches(row));
  EXPECT_FALSE(RowFilter({"market=NL", "note=c"}).matches(row));
  EXPECT_FALSE(RowFilter({"market!=NL"}).matches(row));
  EXPECT_TRUE(RowFilter({"note=a=b", "gone=null"}).matches(row));
  EXPECT_TRUE(RowFilter({"input=x"}).matches(R"("x")"));
}

TEST(RowFilter, ComparesEveryDigit) {
  EXPECT_TRUE(RowFilter({"floor=9007199254740993"}).matches(row));
  EXPECT_FALSE(RowFilter({"floor=9007199254740992"}).matches(row));
}

TEST(RowFilter, ReadsATermWrittenAsInSql) { EXPECT_TRUE(RowFilter({"MARKET = 'NL'"}).matches(row)); }

TEST(RowFilter, RefusesWhatCouldNeverMatch) {
  EXPECT_THROW(RowFilter({"market"}), UsageError);
  const RowFilter typo({"markt=NL"});
  EXPECT_FALSE(typo.matches(row));
  EXPECT_THROW(typo.check_columns(), UsageError);
}

TEST(MatchRows, FollowsRowsThatMovedAndPairsDuplicatesInOrder) {
  EXPECT_EQ(match_rows({"1", "2", "2"}, {"2", "3", "1", "2", "2"}, {}), (Matches{1, {}, 0, 2, {}}));
  EXPECT_EQ(match_rows({R"({"a":1,"b":2})"}, {R"({"b":2,"a":1})"}, {}), Matches{0});
}

TEST(MatchRows, PairsAChangedRowOnlyByItsKey) {
  const std::vector<std::string> before{R"({"k":"a","v":1})", R"({"k":"b","v":1})"};
  const std::vector<std::string> now{R"({"k":"b","v":2})"};
  EXPECT_EQ(match_rows(before, now, {}), Matches{std::nullopt});
  EXPECT_EQ(match_rows(before, now, {"k"}), Matches{1});
  EXPECT_THROW(match_rows(before, now, {"id"}), Error);
}

}  // namespace
}  // namespace rowcall::engine
