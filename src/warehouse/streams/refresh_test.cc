// Streaming tables and materialized views.
#include <thread>

#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using testing::HasSubstr;

class Refreshes : public WarehouseTest {
 protected:
  Refreshes() { must("CREATE TABLE a AS SELECT 1 AS n"); }
};

TEST_F(Refreshes, AMaterializedViewChangesOnlyWhenItIsRefreshed) {
  must("CREATE MATERIALIZED VIEW v (total COMMENT 'all') AS SELECT sum(n) FROM a; INSERT INTO a VALUES (2)");
  EXPECT_EQ(run("SELECT total FROM v"), "1");
  reopen();
  EXPECT_EQ(run("USE main.default; REFRESH MATERIALIZED VIEW workspace.default.v; USE workspace.default; TABLE v"),
            "3");
  EXPECT_EQ(run("DESCRIBE v"), "total,bigint,all");
  EXPECT_EQ(run("SELECT table_type FROM information_schema.tables WHERE table_name = 'v'"), "MATERIALIZED_VIEW");
  EXPECT_THAT(run("SHOW CREATE TABLE v"), HasSubstr("CREATE MATERIALIZED VIEW"));
  for (const char* change : {"DELETE FROM v", "ALTER TABLE v ADD COLUMN m INT", "CREATE OR REPLACE TABLE v (n INT)"})
    EXPECT_THAT(run(change), HasSubstr("MATERIALIZED_VIEW_OPERATION_NOT_ALLOWED")) << change;
  EXPECT_EQ(run("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT -n FROM a WHERE n = 1; TABLE v"), "-1");
  EXPECT_EQ(run("DROP MATERIALIZED VIEW v; TABLE v"), "TABLE_OR_VIEW_NOT_FOUND");
}

TEST_F(Refreshes, AStreamingTableKeepsItsPlaceAcrossOpeningsAndNewQueries) {
  must("CREATE STREAMING TABLE s AS SELECT n FROM STREAM a; INSERT INTO a VALUES (2)");
  reopen();
  EXPECT_EQ(run("CREATE OR REFRESH STREAMING TABLE s AS SELECT n * 10 AS n FROM STREAM a; SELECT n FROM s ORDER BY n"),
            "1; 20");
  EXPECT_EQ(run("UPDATE a SET n = 3; REFRESH STREAMING TABLE s"), "DELTA_SOURCE_TABLE_IGNORE_CHANGES");
  EXPECT_EQ(run("REFRESH STREAMING TABLE s FULL; TABLE s"), "30; 30");
  EXPECT_EQ(run("DROP TABLE s PURGE; CREATE STREAMING TABLE s AS SELECT DISTINCT n FROM STREAM a; TABLE s"), "3");
}

TEST_F(Refreshes, ExpectationsDropRowsOrFailTheRefresh) {
  must(
      "CREATE STREAMING TABLE s (n BIGINT NOT NULL, CONSTRAINT odd EXPECT (n % 2 = 1) ON VIOLATION DROP ROW, "
      "CONSTRAINT small "
      "EXPECT (n < 9) ON VIOLATION FAIL UPDATE, CONSTRAINT seen EXPECT (n = 0)) AS SELECT * FROM STREAM a");
  EXPECT_EQ(run("INSERT INTO a VALUES (2), (3); REFRESH TABLE s; SELECT sum(n), any_value(typeof(n)) FROM s"),
            "4,bigint");
  EXPECT_THAT(problem({"INSERT INTO a VALUES (5), (10); REFRESH TABLE s"}).message, HasSubstr("expectation `small`"));
  EXPECT_EQ(run("SELECT sum(n) FROM s"), "4");
}

TEST_F(Refreshes, StreamsBelongInStreamingTablesAlone) {
  EXPECT_EQ(run("CREATE STREAMING TABLE s AS SELECT * FROM a"), "STREAMING_TABLE_QUERY_INVALID");
  EXPECT_EQ(run("CREATE MATERIALIZED VIEW s AS SELECT * FROM STREAM a"),
            "MATERIALIZED_VIEW_OVER_STREAMING_QUERY_INVALID");
  for (const char* statement : {"SELECT * FROM STREAM a", "CREATE VIEW v AS TABLE a UNION ALL SELECT * FROM STREAM a",
                                "INSERT INTO a SELECT * FROM STREAM(a) AS s"})
    EXPECT_EQ(run(statement), "STREAMING_QUERY_IN_BATCH") << statement;
  EXPECT_EQ(run("REFRESH STREAMING TABLE a"), "WRONG_COMMAND_FOR_OBJECT_TYPE");
  EXPECT_EQ(run("CREATE TABLE stream AS SELECT 5; SELECT * FROM stream AS s"), "5");
}

TEST_F(Refreshes, ARefreshThatWasCutOffRunsAgainAndWhatCameBeforeItDoesNot) {
  must("CREATE TABLE divisor AS SELECT 0 AS d");
  const std::string statements =
      "INSERT INTO a VALUES (2); CREATE STREAMING TABLE IF NOT EXISTS other AS SELECT * FROM STREAM a;"
      "CREATE OR REFRESH STREAMING TABLE s AS SELECT n DIV d AS n FROM STREAM a, divisor; SELECT count(*) FROM s;";
  for (const Script& script : {Script{statements}, Script{"BEGIN " + statements + " END"}}) {
    must("DROP TABLE IF EXISTS s; INSERT OVERWRITE a VALUES (1); UPDATE divisor SET d = 0");
    EXPECT_EQ(outcome(*warehouse->connect({script.text}), script), "DIVIDE_BY_ZERO");
    must("UPDATE divisor SET d = 1");
    EXPECT_EQ(outcome(*warehouse->connect({script.text}), script), "2");
  }
}

TEST_F(Refreshes, RefreshesAtOnceTakeTurns) {
  must("CREATE STREAMING TABLE s AS SELECT * FROM STREAM a");
  {
    std::array<std::jthread, 3> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const auto own = warehouse->connect();
        for (int i = 0; i < 8; ++i)
          EXPECT_EQ(outcome(*own, {"INSERT INTO a VALUES (1); REFRESH STREAMING TABLE s"}), "");
      });
    }
  }
  EXPECT_EQ(run("SELECT count(*) FROM s"), "25");
}

TEST_F(Refreshes, EachDefinitionRefreshesWithItsOwnQuery) {
  must(
      "CREATE STREAMING TABLE s TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT n, 'first' AS query FROM "
      "STREAM a");
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&, name = std::to_string(&thread - threads.data())] {
      SessionOptions options;
      options.origin = {.job_run_id = 1, .task_key = name};
      const auto own = warehouse->connect(options);
      const std::string define =
          "CREATE OR REFRESH STREAMING TABLE s AS SELECT n, '" + name + "' AS query FROM STREAM a";
      for (int i = 0; i < 8; ++i) EXPECT_EQ(outcome(*own, {"INSERT INTO a VALUES (1); " + define}), "");
    });
  }
  for (std::jthread& thread : threads) thread.join();
  EXPECT_EQ(run("SELECT count(*), count_if(query <> job.taskKey) FROM table_changes('s', 2) JOIN (DESCRIBE HISTORY s) "
                "ON version = _commit_version"),
            "24,0");
}

TEST_F(Refreshes, ANewDefinitionBringsItsPropertiesAndClustering) {
  must("CREATE STREAMING TABLE s AS SELECT * FROM STREAM a");
  must("CREATE OR REFRESH STREAMING TABLE s CLUSTER BY (n) TBLPROPERTIES (layer = 'gold') AS SELECT * FROM STREAM a");
  EXPECT_THAT(run("SHOW CREATE TABLE s"), testing::AllOf(HasSubstr("CLUSTER BY"), HasSubstr("gold")));
  EXPECT_EQ(run("CREATE OR REFRESH STREAMING TABLE s PARTITIONED BY (n) AS SELECT * FROM STREAM a"),
            "UNSUPPORTED_FEATURE");
}

}  // namespace
}  // namespace rowcall::warehouse
