// What the recorded cases cannot cover: statements that only Databricks has, places, stops and crashes.
#include <future>

#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using testing::HasSubstr;

class Scripts : public WarehouseTest {
 protected:
  // What a handler for any error is told, after the statement.
  std::string diagnosis(const std::string& statement, const std::string& item) {
    return run(
        "BEGIN DECLARE told STRING; DECLARE mine CONDITION FOR SQLSTATE '7000A';\n"
        "DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN GET DIAGNOSTICS CONDITION 1 told = " +
        item + "; SELECT told; END;\n" + statement + "; END");
  }
};

TEST_F(Scripts, AHandlerIsToldWhatWentWrong) {
  EXPECT_EQ(diagnosis("SELECT 1 / 0", "CONDITION_IDENTIFIER"), "DIVIDE_BY_ZERO");
  EXPECT_EQ(diagnosis("SELECT 1 / 0", "RETURNED_SQLSTATE"), "22012");
  EXPECT_EQ(diagnosis("SELECT 1;\n\nTABLE nowhere", "LINE_NUMBER"), "5");
  EXPECT_EQ(diagnosis("SELECT raise_error('é' || id) FROM range(1)", "MESSAGE_TEXT"), "é0");
  EXPECT_EQ(diagnosis("SELECT 1 / 0", "MESSAGE_ARGUMENTS"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(diagnosis("SIGNAL mine", "CONDITION_IDENTIFIER"), "MINE");
  EXPECT_EQ(diagnosis("SIGNAL mine", "RETURNED_SQLSTATE"), "7000A");
  EXPECT_EQ(diagnosis("SIGNAL mine SET MESSAGE_TEXT = 'n' || 1", "MESSAGE_ARGUMENTS"), "{MESSAGE_TEXT -> n1}");
  EXPECT_EQ(diagnosis("SIGNAL SQLSTATE '45001'", "CONDITION_IDENTIFIER"), "USER_RAISED_EXCEPTION");
  EXPECT_EQ(diagnosis("SIGNAL SQLSTATE '45001'", "RETURNED_SQLSTATE"), "45001");
  EXPECT_EQ(diagnosis("SIGNAL USER_RAISED_EXCEPTION SET MESSAGE_ARGUMENTS = map('errorMessage', 'no')", "MESSAGE_TEXT"),
            "no");
  EXPECT_EQ(run("BEGIN DECLARE s STRING; GET DIAGNOSTICS CONDITION 1 s = MESSAGE_TEXT; END"), "INVALID_SQL_SYNTAX");
}

TEST_F(Scripts, SignalsReachTheHandlerThatFits) {
  const auto caught_by = [&](const std::string& signal) {
    return run(
        "BEGIN DECLARE mine CONDITION; DECLARE other CONDITION;"
        "DECLARE EXIT HANDLER FOR mine SELECT 'name'; DECLARE EXIT HANDLER FOR SQLSTATE '45000' SELECT 'state';"
        "DECLARE EXIT HANDLER FOR NOT FOUND SELECT 'none';"
        "BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION RESIGNAL; SIGNAL " +
        signal + "; END; SELECT 'on'; END");
  };
  EXPECT_EQ(caught_by("mine"), "name");
  EXPECT_EQ(caught_by("other"), "state");
  EXPECT_EQ(caught_by("SQLSTATE '02000'"), "none");
  EXPECT_EQ(caught_by("DIVIDE_BY_ZERO"), "DIVIDE_BY_ZERO");
  EXPECT_EQ(run("BEGIN RESIGNAL; END"), "INVALID_SQL_SYNTAX");
}

TEST_F(Scripts, RowCountIsThatOfTheLastStatement) {
  must("CREATE TABLE t AS SELECT id FROM range(5)");
  EXPECT_EQ(run("BEGIN DECLARE a, b BIGINT; EXECUTE IMMEDIATE 'DELETE FROM t WHERE id > ?' USING 1;"
                "GET DIAGNOSTICS a = ROW_COUNT; TABLE t; GET DIAGNOSTICS b = ROW_COUNT; SELECT a, b; END"),
            "3,null");
}

TEST_F(Scripts, NoHandlerHidesWhatRowcallLacks) {
  EXPECT_EQ(diagnosis("SELECT reflect('a', 'b')", "MESSAGE_TEXT"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(diagnosis("EXECUTE IMMEDIATE 'SHOW SHARES'", "MESSAGE_TEXT"), "UNSUPPORTED_FEATURE");
}

TEST_F(Scripts, ErrorsPointAtTheirStatement) {
  const auto place = [&](const std::string& text) { return to_string(problem({text, {"s.sql", 1, 1}}).place); };
  EXPECT_EQ(place("BEGIN\n  SELECT 1;\n  SELECT 2 + nothing;\nEND"), "s.sql:3:14");
  EXPECT_EQ(place("BEGIN\n  DECLARE EXIT HANDLER FOR SQLEXCEPTION RESIGNAL;\n  TABLE nowhere;\nEND"), "s.sql:3:9");
  EXPECT_EQ(place("BEGIN\n  IF true THEN SELECT 1;\nEND;"), "s.sql:3:1");
  EXPECT_EQ(place("SELECT 1;\nEXECUTE IMMEDIATE 'SELECT ' || 'nothing'"), "s.sql:2:1");
  EXPECT_THAT(problem({"EXECUTE IMMEDIATE 'SELECT ' || 'nothing'"}).hint, HasSubstr("SELECT nothing"));
}

TEST_F(Scripts, AScriptThatCannotBeReadDoesNothing) {
  EXPECT_EQ(run("CREATE TABLE t (a INT); BEGIN INSERT INTO t VALUES (1); SELEC 2; END"), "PARSE_SYNTAX_ERROR");
  EXPECT_EQ(run("SELECT count(*) FROM t"), "0");
}

TEST_F(Scripts, TheResultIsThatOfTheLastQueryThatRan) {
  EXPECT_EQ(run("SELECT 1; BEGIN IF false THEN SELECT 2; END IF; END"), "1");
  EXPECT_EQ(run("SELECT 1; BEGIN SELECT 2; FOR r AS SELECT 3 DO BEGIN END; END FOR; END"), "2");
  EXPECT_EQ(run("EXECUTE IMMEDIATE 'SELECT 1'; SELECT 2"), "2");
  EXPECT_EQ(outcome(*session, {.text = "BEGIN IF :n > 1 THEN EXECUTE IMMEDIATE 'SELECT :m' USING :n AS m; END IF; END",
                               .named = {{"n", {"7"}}}}),
            "7");
}

TEST_F(Scripts, AFailedScriptLeavesNoLocalVariable) {
  EXPECT_EQ(run("BEGIN DECLARE a = 1; EXECUTE IMMEDIATE 'DECLARE b = 2'; SELECT 1 / 0; END"), "DIVIDE_BY_ZERO");
  EXPECT_EQ(run("SELECT a"), "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION");
  EXPECT_EQ(run("BEGIN SELECT b; END"), "2");
}

TEST_F(Scripts, ExecuteImmediateRunsEveryKindOfStatement) {
  for (const std::string statement :
       {"CREATE SCHEMA s", "USE s", "CREATE TABLE t (k INT DEFAULT 1, CONSTRAINT small CHECK (k < 9))",
        "ALTER TABLE t ADD COLUMN v INT", "ALTER TABLE t ALTER v SET DEFAULT 2", "ALTER TABLE t RENAME TO u",
        "INSERT INTO u VALUES (DEFAULT, DEFAULT), (5, 5)", "UPDATE u SET v = v + 1", "DELETE FROM u WHERE k = 5",
        "MERGE INTO u USING (SELECT 2 AS k, 0 AS v) n ON u.k = n.k WHEN NOT MATCHED THEN INSERT *",
        "CREATE VIEW w AS SELECT 0", "CREATE FUNCTION f(x INT) RETURN x * 2", "ALTER VIEW w AS SELECT k, f(v) FROM u",
        "COMMENT ON TABLE u IS NULL", "DECLARE n = 1", "SET VAR n = 2", "CREATE TABLE c CLONE u", "TRUNCATE TABLE c",
        "DROP TABLE c"})
    EXPECT_EQ(run("EXECUTE IMMEDIATE '" + statement + "'"), "") << statement;
  EXPECT_EQ(run("TABLE w ORDER BY k"), "1,6; 2,0");
}

TEST_F(Scripts, NestingHasALimit) {
  EXPECT_EQ(run("DECLARE again = 'EXECUTE IMMEDIATE again'; EXECUTE IMMEDIATE again"), "SQL_TOO_COMPLEX");
  std::string blocks;
  for (int i = 0; i < 100'000; ++i) blocks += "BEGIN ";
  EXPECT_EQ(run(blocks), "SQL_TOO_COMPLEX");
}

TEST_F(Scripts, AStopEndsAnyLoopAndNoHandlerTakesIt) {
  for (const std::string body :
       {"ITERATE forever", "SELECT 1 / 0", "SELECT max(id % 7) FROM range(1000000000000000)"}) {
    must("CREATE OR REPLACE TABLE begun (a INT)");
    std::stop_source source;
    auto ending = std::async(std::launch::async, [&] {
      return outcome(*warehouse->connect(),
                     {"BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END; INSERT INTO begun VALUES (1);"
                      "forever: LOOP " +
                      body + "; END LOOP; END"},
                     source.get_token());
    });
    while (run("TABLE begun").empty()) std::this_thread::yield();
    source.request_stop();
    EXPECT_EQ(ending.get(), "CANCELED");
  }
}

// The cut is an error that no handler takes, which leaves the warehouse as a crash there would.
TEST_F(Scripts, AScriptGoesOnFromAfterAnyOfItsWrites) {
  const auto write = [](const std::string& value) {
    return "EXECUTE IMMEDIATE 'INSERT INTO log SELECT count(*), ? FROM log' USING " + value +
           "; IF (SELECT count(*) FROM log) = :cut THEN SELECT no_such_function(); END IF;";
  };
  const std::string text =
      "CREATE OR REPLACE TABLE log (n BIGINT, what STRING);"
      "BEGIN DECLARE i = 0; DECLARE told STRING;"
      "  DECLARE CONTINUE HANDLER FOR DIVIDE_BY_ZERO BEGIN" +
      (" " + write("'handler'")) + "GET DIAGNOSTICS CONDITION 1 told = RETURNED_SQLSTATE; END;" +
      "  WHILE i < 2 DO SET i = i + 1;"
      "    FOR outside AS SELECT id + (SELECT count(*) FROM log) AS seen FROM range(2) DO"
      "      FOR inside AS VALUES ('a'), ('b') DO " +
      write("concat(i, ':', seen, col1)") +
      "END FOR;"
      "      SELECT 'result', seen, told; SELECT 1 / (2 - i); END FOR;"
      "  END WHILE;" +
      write("told") + "END; INSERT INTO log VALUES (99, 'after')";
  const auto attempt = [&](const std::string& key, int cut) {
    return outcome(*warehouse->connect({key}), {.text = text, .named = {{"cut", {std::to_string(cut)}}}});
  };
  for (int cut = 1; cut <= 11; ++cut) {
    const std::string key = std::to_string(cut);
    EXPECT_EQ(attempt(key, cut), "UNRESOLVED_ROUTINE");
    reopen();
    EXPECT_EQ(attempt(key, -1), "result,5,22012") << cut;
    EXPECT_EQ(run("SELECT what FROM log ORDER BY n"),
              "1:0a; 1:0b; 1:1a; 1:1b; 2:4a; 2:4b; handler; 2:5a; 2:5b; handler; 22012; after")
        << cut;
  }
}

}  // namespace
}  // namespace rowcall::warehouse
