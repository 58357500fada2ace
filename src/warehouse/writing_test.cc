// What Databricks has and Spark alone lacks: UPDATE, DELETE, MERGE, constraints and catalogs.
#include <fmt/format.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

class Writing : public WarehouseTest {
 protected:
  Writing() {
    must("CREATE TABLE t (k INT NOT NULL, v STRING) USING DELTA; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)");
  }

  std::string after(const std::string& statement) { return run(statement + "; SELECT * FROM t ORDER BY ALL"); }
};

TEST_F(Writing, UpdateSeesTheOldRow) {
  EXPECT_EQ(after("UPDATE t AS x SET k = k * 10, x.v = concat(v, k) WHERE k > '1'"), "1,a; 20,b2; 30,null");
  EXPECT_EQ(after("UPDATE t SET v = (SELECT max(o.k) FROM t o WHERE o.k < t.k)"), "1,null; 20,1; 30,20");
}

TEST_F(Writing, DeleteKeepsRowsWhoseConditionIsNull) {
  EXPECT_EQ(after("DELETE FROM t WHERE v <> 'a'"), "1,a; 3,null");
  EXPECT_EQ(after("DELETE FROM t WHERE k IN (SELECT min(k) FROM t)"), "3,null");
}

TEST_F(Writing, AFailedStatementChangesNothing) {
  EXPECT_EQ(run("INSERT INTO t SELECT nullif(id, 9000), 'x' FROM range(10000)"), "DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
  EXPECT_EQ(run("INSERT INTO t (v) VALUES ('x')"), "DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
  EXPECT_EQ(run("INSERT OVERWRITE t VALUES ('x', 'x')"), "CAST_INVALID_INPUT");
  EXPECT_EQ(run("UPDATE t SET k = 6 div (k - 3)"), "DIVIDE_BY_ZERO");
  EXPECT_EQ(run("CREATE OR REPLACE TABLE t AS SELECT raise_error('no') IS NULL AS x FROM t"), "USER_RAISED_EXCEPTION");
  EXPECT_EQ(after(""), "1,a; 2,b; 3,null");
}

TEST_F(Writing, StatementsBeforeAFailureStay) {
  EXPECT_EQ(run("DELETE FROM t WHERE k = 1; SELECT assert_true(k < 3) FROM t; DELETE FROM t; SELECT 1"),
            "USER_RAISED_EXCEPTION");
  EXPECT_EQ(after(""), "2,b; 3,null");
}

TEST_F(Writing, ATableCanBeRewrittenFromItself) {
  EXPECT_EQ(after("INSERT OVERWRITE t SELECT k + 1, v FROM t WHERE k < 3"), "2,a; 3,b");
  EXPECT_EQ(after("CREATE VIEW w AS SELECT * FROM t; INSERT OVERWRITE TABLE t SELECT k + 1, v FROM w"), "3,a; 4,b");
  EXPECT_EQ(after("CREATE OR REPLACE TABLE t AS SELECT v, k, 0 AS z FROM t"), "a,3,0; b,4,0");
}

TEST_F(Writing, MergeTakesTheFirstClauseThatFits) {
  EXPECT_EQ(after(R"(
      MERGE INTO t USING (VALUES (1, 'gone'), (2, 'B'), (4, 'D'), (5, 'skip') AS s(k, v)) s ON t.k = s.k
      WHEN MATCHED AND s.v = 'gone' THEN DELETE
      WHEN MATCHED THEN UPDATE SET v = t.v || s.v
      WHEN NOT MATCHED AND v <> 'skip' THEN INSERT (k, v) VALUES (k, lower(v))
      WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 'stale')"),
            "2,bB; 3,stale; 4,d");
}

TEST_F(Writing, MergeStarsMatchByName) {
  EXPECT_EQ(after("MERGE INTO t USING (SELECT 'x' AS V, id AS k, 0 AS extra FROM range(3, 5)) s ON t.k = s.k "
                  "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"),
            "1,a; 2,b; 3,x; 4,x");
  EXPECT_EQ(run("MERGE INTO t USING (SELECT 1 AS k) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET *"),
            "DELTA_MERGE_UNRESOLVED_EXPRESSION");
}

TEST_F(Writing, MergeRefusesTwoChangesToOneRow) {
  const std::string merge = "MERGE INTO t USING VALUES (1, 'x'), (1, 'y') AS s(k, v) ON t.k = s.k WHEN MATCHED ";
  EXPECT_EQ(run(merge + "THEN UPDATE SET *"), "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE");
  EXPECT_EQ(after(merge + "AND s.v = 'y' THEN UPDATE SET *"), "1,y; 2,b; 3,null");
  EXPECT_EQ(after(merge + "THEN DELETE"), "2,b; 3,null");
}

TEST_F(Writing, MergeChangesNestedColumnsAndKeys) {
  EXPECT_EQ(
      run("CREATE TABLE n AS SELECT 1 AS k, array(1) AS a, map('x', 1) AS m, struct(1 AS f) AS s;"
          "MERGE INTO n USING t ON n.k = t.k WHEN MATCHED THEN UPDATE SET k = 7, a = array(t.k, 2), s = struct(5 AS f) "
          "WHEN NOT MATCHED AND t.k = 2 THEN INSERT (k) VALUES (t.k); UPDATE n SET m = map('y', k) WHERE k = 2; SELECT "
          "* FROM n ORDER BY k"),
      R"(2,null,{"y":2},null; 7,[1,2],{"x":1},{"f":5})");
}

// Spark alone refuses this, but every task parameter is a string.
TEST_F(Writing, AStringIsCastToItsColumn) { EXPECT_EQ(after("INSERT OVERWRITE t VALUES (' 7', 8)"), "7,8"); }

TEST_F(Writing, VarcharHasItsLength) {
  must("CREATE TABLE c (code VARCHAR(2))");
  EXPECT_EQ(run("INSERT INTO c VALUES ('日本語')"), "DELTA_EXCEED_CHAR_VARCHAR_LIMIT");
  EXPECT_EQ(run("INSERT INTO c VALUES ('日本'); TABLE c"), "日本");
}

TEST_F(Writing, AnyAllowedNameIsSafe) {
  for (const char* name : {"memory", "temp", "pg_catalog", "objects", "`a\"b'c`", "`日本語`", "`x\\y;--`"}) {
    const auto named = [&](std::string_view text) { return run(fmt::format(fmt::runtime(text), name)); };
    EXPECT_EQ(named("CREATE CATALOG {0}; CREATE SCHEMA {0}.{0}; CREATE TABLE {0}.{0}.{0} AS SELECT 1 AS rowid"), "");
    reopen();
    EXPECT_EQ(named("SELECT rowid FROM {0}.{0}.{0}"), "1");
    EXPECT_EQ(named("DROP CATALOG {0}"), "CATALOG_NOT_EMPTY");
    EXPECT_EQ(named("DROP CATALOG {0} CASCADE; CREATE CATALOG {0}; TABLE {0}.{0}.{0}"), "TABLE_OR_VIEW_NOT_FOUND");
  }
  EXPECT_EQ(run("CREATE CATALOG `../x`"), "INVALID_SCHEMA_OR_RELATION_NAME");
}

TEST_F(Writing, DefinitionsSurviveReopening) {
  must(
      "CREATE TABLE main.default.d (a DECIMAL(5,1) NOT NULL COMMENT 'é', b STRUCT<`x y`: INT>, c VARCHAR(4)); CREATE "
      "TABLE gone (a INT); DROP TABLE gone");
  session->execute({.text = "CREATE VIEW w AS SELECT k FROM t WHERE v = :v", .named = {{"v", {"b"}}}}, no_limit, {});
  reopen();
  EXPECT_EQ(run("USE CATALOG main; DESCRIBE d"), "a,decimal(5,1),é; b,struct<x y:int>,null; c,varchar(4),null");
  EXPECT_EQ(run("INSERT INTO d (c) VALUES ('x')"), "DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
  EXPECT_EQ(run("CREATE TABLE fresh AS TABLE workspace.default.w; TABLE fresh"), "2");
  EXPECT_EQ(run("SHOW TABLES IN workspace.default"), "default,t,false; default,w,false");
  EXPECT_EQ(run("SHOW CATALOGS"), "main; samples; system; workspace");
}

TEST_F(Writing, ObjectsAreListedOneLevelDeep) {
  const auto listed = [&](const sql::Path& path) {
    std::string names;
    for (const sql::ObjectPtr& object : warehouse->objects(path)) names += object->path.back() + " ";
    return names;
  };
  EXPECT_EQ(listed({}), "main samples system workspace ");
  EXPECT_EQ(listed({"WORKSPACE"}), "workspace default ");
  EXPECT_EQ(listed({"workspace", "default"}), "default t ");
  EXPECT_EQ(listed({"workspace", "none"}), "");
}

TEST_F(Writing, BuiltInCatalogsAreReadOnly) {
  for (const char* statement :
       {"DELETE FROM samples.wanderbricks.properties", "DROP TABLE samples.wanderbricks.properties",
        "CREATE OR REPLACE TABLE samples.wanderbricks.properties (a INT)", "CREATE SCHEMA samples.s",
        "DROP CATALOG samples CASCADE", "CREATE TABLE system.rowcall.t (a INT)"}) {
    EXPECT_EQ(run(statement), "PERMISSION_DENIED") << statement;
  }
}

TEST_F(Writing, AReadOnlySessionChangesOnlyItself) {
  session = warehouse->connect({.read_only = true});
  for (const char* statement : {"INSERT INTO t VALUES (4, 'd')", "TRUNCATE TABLE t", "DROP TABLE t", "CREATE SCHEMA s",
                                "CREATE VIEW w AS TABLE t"}) {
    EXPECT_EQ(run(statement), "READ_ONLY") << statement;
  }
  EXPECT_EQ(run("DECLARE n = 2; CREATE TEMP VIEW w AS SELECT v FROM t WHERE k = n; TABLE w"), "b");
  EXPECT_EQ(run("SELECT count(*) FROM samples.wanderbricks.properties"), "18163");
}

}  // namespace
}  // namespace rowcall::warehouse
