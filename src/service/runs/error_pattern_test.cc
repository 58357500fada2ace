#include "service/runs/error_pattern.h"

#include <gtest/gtest.h>

namespace rowcall::service {
namespace {

TEST(ErrorPattern, TakesOutWhatDiffersFromRowToRow) {
  EXPECT_EQ(error_pattern("The table `raw`.`orders_nl` cannot be found. Did you mean `a`?", R"({"market":"NL"})"),
            "The table `raw`.`orders_…` cannot be found. …");
  EXPECT_EQ(error_pattern("The value 'it's' of the type \"STRING\" can't be cast", "1"),
            error_pattern("The value '' of the type \"STRING\" can't be cast", "2"));
  EXPECT_EQ(error_pattern("Boto3Error: row -17 at 2026-01-31T06:00:00", "-17"), "Boto3Error: row … at …");
  EXPECT_EQ(error_pattern("ValueError: 東京の率がない", R"({"of":{"cities":["東京"]}})"), "ValueError: …の率がない");
  EXPECT_EQ(error_pattern("request abcdefab-abcd-4a1b-9c2d-0123456789ab", "1"), "request …");
}

TEST(ErrorPattern, KeepsWhatTellsCausesApart) {
  EXPECT_EQ(error_pattern("HTTPError: 404 Client Error", "404"), "");
  EXPECT_EQ(error_pattern("no rate, so no price", R"({"market":"rat","separator":","})"), "");
}

}  // namespace
}  // namespace rowcall::service
