#include "tasks/redactor.h"

#include <random>

#include <gtest/gtest.h>

namespace rowcall::tasks {
namespace {

Redactor of(std::initializer_list<std::string_view> values) {
  Redactor redactor;
  for (const std::string_view value : values) redactor.add(value);
  return redactor;
}

TEST(Redactor, MasksValuesThatOverlapAsOne) {
  EXPECT_EQ(of({"abcdef", "defghi", "cd"}).redact("1 abcdefghi 2 cd"), "1 [REDACTED] 2 [REDACTED]");
  EXPECT_EQ(of({"", " \n"}).redact("a \n b"), "a \n b");
}

TEST(Redactor, MasksAShortPartOnlyNextToACut) {
  const Redactor redactor = of({"pass.word.0123456789.abcdefghijklmnopqrstuvwxyz"});
  EXPECT_EQ(redactor.redact("pass, pass.wo... and ...wxyz, wxyz"), "pass, [REDACTED]... and ...[REDACTED], wxyz");
  EXPECT_EQ(redactor.redact("pass... x"), "[REDACTED].. x");
  EXPECT_EQ(redactor.redact("'pass.word.0123456789.abcdefghijklm'"), "'[REDACTED]'");
}

TEST(Redactor, KeepsJsonValid) {
  EXPECT_EQ(of({"true", "4711", "a\"b", "n"}).redact_json(R"({"k":[true,null,-4711.5,12,"\\a\"b\n"],"4711":1e3})"),
            R"({"k":[true,null,"-[REDACTED].5",12,"\\[REDACTED]\n"],"[REDACTED]":1e3})");
}

TEST(Redactor, LeavesNoValueAndOnlyUtf8HoweverTheTextIsSplit) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto text_of = [&](std::size_t length) {
    const std::vector<std::string> characters{"a", "b", ".", "é", "è", "©"};
    std::string text;
    while (length-- > 0) text += characters[random() % (random() % 2 == 0 ? 3 : characters.size())];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string value = text_of(1 + random() % 40);
    Outcome outcome;
    outcome.output.cut = random() % 2 == 0;
    auto& shown = outcome.output.cells.emplace_back().shown;
    for (int piece = 0; piece < 6; ++piece) {
      const std::string_view head = first_characters(value, random() % 40);
      shown.emplace_back(model::Printed{text_of(random() % 9).append(head)});
      shown.emplace_back(model::Printed{random() % 2 == 0 ? value.substr(head.size()) : "..."});
    }
    of({value}).redact(outcome, true);
    std::string whole;
    for (const auto& each : shown) {
      const std::string& text = std::get<model::Printed>(each).text;
      ASSERT_EQ(valid_utf8_length(text), text.size()) << value;
      whole += text;
    }
    ASSERT_EQ(whole.find(value), std::string::npos) << value;
  }
}

}  // namespace
}  // namespace rowcall::tasks
