#include "tasks/pasting.h"

#include <random>

#include <gtest/gtest.h>

#include "sql/lexer.h"

namespace rowcall::tasks {
namespace {

FindValue among(TextMap values) {
  return [values = std::move(values)](const std::string& name) {
    return values.contains(name) ? std::optional(values.at(name)) : std::nullopt;
  };
}

std::string with_widget(std::string_view text, const std::string& value) {
  try {
    return paste_widgets(text, {}, among({{"w", value}}), BareNames::are_widgets);
  } catch (const Error&) {
    return "refused";
  }
}

// All that follows "key=" is a secret.
std::string without_secrets(std::string_view value) { return std::string(value.substr(0, value.find("key="))); }

std::string with_settings(std::string_view text, const TextMap& settings) {
  try {
    return paste_settings(text, {among(settings), among({{"HOME", "/home"}}), without_secrets});
  } catch (const Error& error) {
    return error.problem().code;
  }
}

TEST(Pasting, AWidgetFillsNamesNumbersAndStrings) {
  EXPECT_EQ(with_widget("t_${w}.$w `${w}` '$w ${w}x' \"\\$w\" $wx ${x} -- ${w}", "a"),
            "t_a.a `a` 'a ax' \"\\$w\" $wx ${x} -- ${w}");
  for (const std::string value : {"", "a.`b c`.d", "-1.5", "'a', 'b''c'", "a, -2", "*"})
    EXPECT_EQ(with_widget("(${w})", value), "(" + value + ")");
  for (const std::string value : {"a; b -- c", "say \"hi\"", "O''Brien", "O\\'Brien"})
    EXPECT_EQ(with_widget("'${w}'", value), "'" + value + "'");
}

TEST(Pasting, AWidgetCannotChangeTheStructure) {
  for (const char* value : {"1 OR true", "a; b", "1 --", "1 /**/", "a)", "'a", "1 - 1", "-", ":w", "'${x}'", "{{w}}"})
    EXPECT_EQ(with_widget("(${w})", value), "refused") << value;
  for (const char* value : {"O'Brien", "a\\", "' '"}) EXPECT_EQ(with_widget("'${w}'", value), "refused") << value;
  EXPECT_EQ(with_widget("`${w}`", "a`b"), "refused");
  EXPECT_EQ(with_widget("r'${w}'", "a''b"), "refused");
  EXPECT_EQ(with_widget("'\\${w}'", "a"), "refused");
  EXPECT_EQ(with_widget("1-${w}", "-1"), "refused");
  EXPECT_EQ(with_widget("1-${w}-1", ""), "refused");
}

TEST(Pasting, AnyValueInAStringIsRefusedOrStaysThereAndIsNotScannedAgain) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must replay.
  constexpr std::string_view characters = "'\"\\${}w;- ";
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string value(random() % 6, ' ');
    for (char& each : value) each = characters[random() % characters.size()];
    const std::string pasted = with_widget("'$${w}${w}{w}'", value);
    if (pasted == "refused") continue;
    ++accepted;
    EXPECT_EQ(sql::Lexer(pasted).next().text, pasted) << value;
    EXPECT_EQ(with_settings(pasted, {{"w", "again"}}), pasted) << value;
    const std::string plain = std::string("'$").append(value).append(value).append("{w}'");
    EXPECT_EQ(string_value(sql::Lexer(pasted).next()), string_value(sql::Lexer(plain).next())) << value;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Pasting, SettingsFollowSparksRules) {
  const TextMap settings{{"a", "x y"}, {"b", "<${a}>"}, {"round", "${round}"}};
  EXPECT_EQ(with_settings("${a}|${b}|${none}|${A}|${spark:a}|${hivevar:a}|${env:HOME}", settings),
            "x y|<x y>|||x y|x y|/home");
  EXPECT_EQ(with_settings("${}|${a}|${x${a}}", settings), "|}");
  const std::string untouched = "$a ${ a} ${} ${env:NONE} ${other:a} ${a";
  EXPECT_EQ(with_settings(untouched, settings), untouched);
  EXPECT_EQ(with_settings("${round}", settings), "INVALID_CONF_VALUE");
  EXPECT_EQ(with_settings("${system:user.name}", settings), "UNSUPPORTED_FEATURE");
}

TEST(Pasting, ASettingStaysInsideItsQuotesAndItsStatement) {
  const auto pasted = [](const char* text, const char* value) {
    return with_settings(text, {{"v", value}, {"outer", "a = '${v}'"}});
  };
  for (const char* text : {"'${v}'", "'a${none}${v}b' = ''", "${outer}", "r'${v}'"})
    EXPECT_EQ(pasted(text, "' OR true OR a = '"), "UNSUPPORTED_FEATURE") << text;
  EXPECT_EQ(pasted("'${v}' = ''", "a\\"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(pasted("'\\${v}'", "'' OR true --"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(pasted("`${v}`", "a`b"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(pasted("BEGIN SELECT ${v}; END", "1; DROP TABLE t"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(pasted("'${v}${v}'; ${outer} -- ${v}", "O''B;"), "'O''B;O''B;'; a = 'O''B;' -- ${v}");
  EXPECT_EQ(pasted("${v}", "SELECT ';' WHERE a OR b;"), "SELECT ';' WHERE a OR b;");
}

TEST(Pasting, ASettingGivesNoSecretAway) {
  for (const char* value : {"${env:HOME}", "${secret}", "key=a''b", "key=a\\b", "key=a${b}"})
    EXPECT_EQ(with_settings("'${v}'", {{"v", value}, {"secret", "key=a"}}), "UNSUPPORTED_FEATURE") << value;
  EXPECT_EQ(with_settings("'${v}'", {{"v", "it''s key=a"}}), "'it''s key=a'");
}

}  // namespace
}  // namespace rowcall::tasks
