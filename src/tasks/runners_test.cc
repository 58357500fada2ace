#include "base/limits.h"
#include "tasks/facilities.h"
#include "tasks/sql_code.h"
#include "tasks/testing/fixture.h"

namespace rowcall::tasks {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Tasks = RunnersFixture;
using Sql = RunnersFixture;
using Notebooks = RunnersFixture;

model::SqlTask sql_task(std::string text) { return {{std::move(text), {"query.sql", 1, 1}}}; }

TEST_F(Tasks, ConditionsCompareTextForEqualityAndNumbersForOrder) {
  using enum model::Comparison;
  const auto result = [&](model::Comparison comparison, const char* left, const char* right) {
    const Outcome outcome = run(attempt(model::ConditionTask{comparison}, {{"left", left}, {"right", right}}));
    return outcome.output.result.value_or(failure(outcome));
  };
  EXPECT_EQ(result(equal, "12.0", "12"), "false");
  EXPECT_EQ(result(not_equal, "12.0", "12"), "true");
  EXPECT_EQ(result(greater_or_equal, "12.0", "12"), "true");
  EXPECT_EQ(result(less, "12.0", "12"), "false");
  EXPECT_EQ(result(less_or_equal, "9", "1e1"), "true");
  EXPECT_EQ(result(greater, "9007199254740993", "9007199254740992"), "true");
  EXPECT_THAT(result(greater, "1", "NaN"), HasSubstr("its right operand is \"NaN\""));
  EXPECT_FALSE(opened);
}

TEST_F(Tasks, AnUnsupportedTypeFailsWithItsReasonAtTheTask) {
  const Outcome outcome = run(
      attempt(model::UnsupportedTask{{.code = "UNSUPPORTED_TASK", .message = "dbt", .severity = Severity::warning}}));
  EXPECT_EQ(summarize(*outcome.error), "job.yml:7:1: [UNSUPPORTED_TASK] dbt");
  EXPECT_EQ(outcome.error->severity, Severity::error);
}

TEST_F(Sql, AResultIsCutUnlessAnotherTaskReadsIt) {
  Attempt each = attempt(sql_task("SELECT id FROM range(10002) WHERE id >= :first"), {{"first", "1"}});
  const Outcome shown = run(each);
  EXPECT_EQ(rows(shown).size(), limits::output_table_rows);
  EXPECT_TRUE(std::get<Table>(shown.output.cells.at(0).shown.at(0)).cut);
  each.keeps_all_rows = true;
  EXPECT_EQ(rows(run(each)).size(), 10'001);
}

TEST_F(Sql, AnAttemptThatIsStartedAgainWritesOnce) {
  Cipher cipher(scratch.path() / "key");
  runners->facilities().cipher = &cipher;
  run(attempt(sql_task("CREATE TABLE t (n INT)")));
  for (Attempt each :
       {attempt(sql_task("INSERT INTO t VALUES (1)")), notebook({"# MAGIC %sql INSERT INTO t VALUES (10)"})}) {
    each.receipt_key = std::to_string(each.task->action.index());
    each.may_have_begun = true;
    each.kept_code.folder = scratch.path();
    for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(failure(run(each)), "");
  }
  EXPECT_THAT(rows(run(attempt(sql_task("SELECT sum(n) AS n FROM t")))), ElementsAre(R"({"n":11})"));
}

TEST_F(Sql, ANotebookOfOnlySqlStartsNoPython) {
  caller->python = "missing-python";
  const Outcome outcome = run(notebook({"# MAGIC %md # Title", "# MAGIC %sql CREATE WIDGET TEXT a DEFAULT 'x; y';",
                                        "# MAGIC %sql SELECT :a AS a, :b AS b"},
                                       {{"b", "it's :a"}}));
  EXPECT_THAT(rows(outcome), ElementsAre(R"({"a":"x; y","b":"it's :a"})")) << failure(outcome);
}

TEST_F(Sql, ACellsErrorPointsIntoTheFile) {
  const Outcome outcome = run(notebook({"# MAGIC %sql\n# MAGIC SELECT 1,\n# MAGIC   nope"}));
  EXPECT_EQ(outcome.error->place, (Place{scratch.path() / "notebook.py", 4, 11}));
  EXPECT_EQ(outcome.error->excerpt, "# MAGIC   nope");
}

TEST_F(Sql, AWidgetThatDatabricksWouldPasteIsNotTakenForText) {
  const auto select = [&](const std::string& list) {
    return run(notebook({"# MAGIC %sql SELECT " + list}, {{"market", "NL"}}));
  };
  EXPECT_THAT(rows(select("'${market} in $market' AS a")), ElementsAre(R"({"a":"NL in NL"})"));
  EXPECT_THAT(rows(select("'$.market $5 $markets' AS a -- ${market}")), ElementsAre(R"({"a":"$.market $5 $markets"})"));
}

TEST_F(Sql, AQueryEndsWithTheWorkerThatAskedForIt) {
  const Outcome outcome = run(notebook({R"py(
import signal
endless = spark.sql("SELECT sum(id % 7) FROM range(100000000000000)")
signal.setitimer(signal.ITIMER_REAL, 0.2)
endless.collect())py"}));
  EXPECT_THAT(failure(outcome), StartsWith("[WORKER_DIED] the Python process was killed by SIGALRM"));
}

TEST(EnclosableSql, CannotReachOutsideItsParentheses) {
  EXPECT_EQ(enclosable_sql("a = ');' ; -- done"), "a = ');'");
  for (const char* text : {"a) OR (b", "(a", "a; b", "a /* b", "'a", "", "-- nothing"}) {
    EXPECT_THROW(enclosable_sql(text), Error) << text;
  }
}

TEST_F(Notebooks, ADefaultInsideALoopWarnsOnce) {
  Attempt each = notebook({R"(
for name in "ab": dbutils.widgets.text(name, "default")
print(*map(dbutils.widgets.get, "abb")))"},
                          {{"a", "passed"}});
  EXPECT_THAT(run(each).warnings, ElementsAre());
  each.in_loop = true;
  const Outcome outcome = run(each);
  EXPECT_EQ(printed(outcome), "passed default default\n");
  EXPECT_THAT(outcome.warnings, ElementsAre(HasSubstr("widget 'b' fell back to its default")));
}

TEST_F(Notebooks, AnUnknownWidgetIsNamedWithItsLine) {
  const Outcome outcome = run(notebook({"x = 1", "dbutils.widgets.get('markt')"}, {{"market", "NL"}}));
  EXPECT_EQ(failure(outcome), "[InputWidgetNotDefined] No input widget named markt is defined");
  EXPECT_EQ(outcome.error->place.line, 4);
  EXPECT_EQ(outcome.error->hint, "did you mean 'market'?");
}

TEST_F(Notebooks, ExitPassesAnExceptClauseAndSkipsLaterCells) {
  const Outcome outcome = run(notebook({"try: dbutils.notebook.exit(7)\nexcept Exception: print('caught')", "1 / 0"}));
  EXPECT_EQ(failure(outcome) + printed(outcome), "");
  EXPECT_EQ(outcome.output.result, "7");
  EXPECT_EQ(outcome.output.cells.size(), 1);
}

TEST_F(Notebooks, ATracebackHasOnlyTheUsersLines) {
  const std::string file = scratch.path() / "notebook.py";
  const Outcome outcome = run(notebook({"import json\ndef load():\n    json.loads('')", "load()"}));
  EXPECT_EQ(summarize(*outcome.error),
            file + ":4: [PYTHON_ERROR] JSONDecodeError: Expecting value: line 1 column 1 (char 0)");
  EXPECT_EQ(outcome.output.cells.at(1).error,
            "Traceback (most recent call last):\n  File \"" + file + "\", line 6, in <module>\n    load()\n  File \"" +
                file + "\", line 4, in load\n    json.loads('')\n" +
                "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)");
}

TEST_F(Notebooks, EditorMagicsAreSkippedAndOthersExplained) {
  EXPECT_EQ(printed_by("%load_ext autoreload\n%autoreload 2\nprint('''\n%autoreload''')"), "\n%autoreload\n");
  const Outcome outcome = run(notebook({"x = 1\n%sql SELECT 1"}));
  EXPECT_EQ(outcome.error->place.line, 3);
  EXPECT_THAT(outcome.error->hint, HasSubstr("must open its cell"));
  EXPECT_EQ(failure(run(notebook({"# MAGIC %scala 1"}))), "[UNSUPPORTED_FEATURE] %scala is not supported (cell 1)");
}

TEST_F(Notebooks, AHugeOrUnprintableExceptionStillGivesOneLine) {
  EXPECT_LT(failure(run(notebook({"raise ValueError('x' * 10**7)"}))).size(), 3000);
  EXPECT_EQ(failure(run(notebook({R"(raise ValueError('a\n\udc80'))"}))), R"([PYTHON_ERROR] ValueError: a \udc80)");
}

TEST_F(Notebooks, OpenFilesAndExitHandlersAreFinishedAfterAFailureToo) {
  const Outcome outcome =
      run(notebook({"import atexit\natexit.register(print, 'bye')\nf = open('out', 'w')\nf.write('kept')\n1 / 0"}));
  EXPECT_EQ(printed(outcome), "bye\n");
  EXPECT_EQ(read_bytes(scratch.path() / "out"), "kept");
}

TEST_F(Notebooks, TaskValuesKeepEveryDigitAndSurviveAFailure) {
  Attempt each = notebook({R"(
values = dbutils.jobs.taskValues
values.set("next", [values.get("before", "n") + 1, values.get("before", "absent", "日本")])
values.set("large", "x" * 3_000_000)
values.get("before", "absent", debugValue=1))"});
  each.read_value = [](const std::string&, const std::string& name) {
    return name == "n" ? std::optional<std::string>("123456789012345678901234567890") : std::nullopt;
  };
  const Outcome outcome = run(each);
  EXPECT_THAT(failure(outcome), HasSubstr("ValueError: No task values with key \"absent\" were found"));
  EXPECT_EQ(outcome.values.at("next"), R"([123456789012345678901234567891,"日本"])");
  EXPECT_EQ(outcome.values.at("large").size(), 3'000'002);
  EXPECT_THAT(outcome.warnings, ElementsAre(HasSubstr("'large'")));
  EXPECT_THAT(failure(run(notebook({"dbutils.jobs.taskValues.set('k', float('nan'))"}))),
              HasSubstr("the task value 'k' cannot be written as JSON"));
}

}  // namespace
}  // namespace rowcall::tasks
