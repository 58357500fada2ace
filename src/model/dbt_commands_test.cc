#include "model/dbt_commands.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace rowcall::model {
namespace {

using testing::ElementsAre;

std::string refusal_of(std::string_view command) {
  try {
    dbt_arguments(command);
  } catch (const Error& error) {
    return error.problem().code;
  }
  return "";
}

TEST(DbtCommands, AreSplitAsAShellWould) {
  EXPECT_THAT(dbt_arguments(" dbt  run \\\n -s tag:a+ 'b c' \"d \\\" \\n\"e f\\ g '' a#b *\n"),
              ElementsAre("run", "-s", "tag:a+", "b c", "d \" \\ne", "f g", "", "a#b", "*"));
  EXPECT_THAT(dbt_arguments(R"(dbt run --vars '{"a": "$x; `y`"}')"),
              ElementsAre("run", "--vars", R"({"a": "$x; `y`"})"));
}

TEST(DbtCommands, AreRefusedIfTheyAreNotOneCallOfDbt) {
  for (const char* command : {"", "ls", "dbtx run", "dbt run 'a", "dbt run \"a"})
    EXPECT_EQ(refusal_of(command), "INVALID_VALUE") << command;
  for (const char* command :
       {"dbt run && dbt test", "dbt run > log", "dbt run -t $T", "dbt run \"`x`\"", "dbt run # a"})
    EXPECT_EQ(refusal_of(command), "UNSUPPORTED_FEATURE") << command;
}

TEST(DbtCommands, KeepAValueWithinItsArgument) {
  for (const std::string value :
       {"", "a b", "it's", "\"; rm $x `y` \\", "two\nlines", "{{input}}", "' --full-refresh '"}) {
    const std::string resolved =
        resolve_dbt_command("dbt run {{ input.`a b` }} \"{{input}}\"",
                            [&](const std::string& word) { return word == "run" ? word : value; });
    EXPECT_THAT(dbt_arguments(resolved), ElementsAre("run", value, value));
  }
}

TEST(DbtCommands, RefuseARowsValueThatCouldNotStayAValue) {
  const auto resolved = [](const char* command, const std::string& value) {
    return resolve_dbt_command(command, [&](const std::string& word) { return word == "run" ? word : value; });
  };
  for (const std::string& value : {std::string("--full-refresh"), std::string("a\0b", 3), std::string(140'000, 'x')})
    EXPECT_THROW(resolved("dbt run {{input.m}}", value), Error);
  EXPECT_EQ(resolved("dbt run {{job.parameters.how}}", "--full-refresh"), "dbt run --full-refresh");
}

}  // namespace
}  // namespace rowcall::model
