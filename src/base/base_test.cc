#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/json_text.h"
#include "base/text.h"

namespace rowcall {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

TEST(JsonText, KeepsEveryDigitAndRepeatedKeys) {
  EXPECT_THAT(json_members(R"({"a": 12345678901234567890123.450, "a": [1, {"b": "x:", "c": []}, "日本"]})"),
              ElementsAre(Pair("a", "12345678901234567890123.450"), Pair("a", R"([1,{"b":"x:","c":[]},"日本"])")));
  EXPECT_THAT(json_elements(R"([{}, "[", null, -9223372036854775808])"),
              ElementsAre("{}", "\"[\"", "null", "-9223372036854775808"));
  EXPECT_EQ(to_text(Json{{"n", raw_json("1.10")}, {"s", "a\n"}}), R"({"n":1.10,"s":"a\n"})");
}

TEST(JsonText, RefusesBadAndDeepDocuments) {
  EXPECT_THAT([] { json_elements("[1,"); }, ThrowsMessage<Error>(HasSubstr("line 1, column 4")));
  EXPECT_THAT([] { json_compact(std::string(500, '[')); }, ThrowsMessage<Error>(HasSubstr("limit of 100")));
}

TEST(JsonText, QuotingRoundTrips) {
  const std::string text = "it's \"日本\"\\\n";
  EXPECT_EQ(json_unquote(json_quote(text)), text);
}

TEST(Problem, PutsTheCaretUnderWideCharacters) {
  EXPECT_EQ(describe({"BAD", "no such column", {"q.sql", 2, 6}, "try x", "'日本' y"}),
            "q.sql:2:6: [BAD] no such column\n    '日本' y\n           ^\n  hint: try x");
}

TEST(Text, EscapesWhatCouldDriveATerminal) { EXPECT_EQ(printable("a\n\x1b[2J\xff日"), "a\\n\\x1b[2J\\xff日"); }

TEST(Text, SuggestsOnlyLikelyTypos) {
  EXPECT_EQ(closest("extrct", {"load", "extract"}), "extract");
  EXPECT_EQ(closest("audit", {"load", "extract"}), std::nullopt);
}

TEST(Files, WindowsTextReadsLikeCleanText) {
  const ScratchFolder folder;
  write_file(folder.path() / "new/a.sql", "\xEF\xBB\xBFone\r\ntwo\r\n");
  EXPECT_EQ(read_text_file(folder.path() / "new/a.sql"), "one\ntwo\n");
}

TEST(Files, AnotherEncodingIsRefusedWithItsLine) {
  EXPECT_THAT([] { clean_text("ok\ncaf\xE9", "a.sql"); }, ThrowsMessage<Error>(HasSubstr("a.sql:2: [INVALID_ENC")));
}

}  // namespace
}  // namespace rowcall
