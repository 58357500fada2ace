// ALTER, SQL functions, and what describes the catalog.
#include <atomic>
#include <thread>

#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using testing::HasSubstr;

class Definitions : public WarehouseTest {
 protected:
  Definitions() { must("CREATE TABLE t (k INT, v STRING); INSERT INTO t VALUES (1, 'a'), (2, NULL)"); }
};

TEST_F(Definitions, ColumnsAreAddedMovedWidenedAndDropped) {
  must(
      "ALTER TABLE t ADD COLUMNS (z DATE FIRST, m INT COMMENT 'mid' AFTER k); ALTER TABLE t RENAME COLUMN v TO w;"
      "ALTER TABLE t ALTER COLUMN k TYPE DECIMAL(12,1), w FIRST; ALTER TABLE t DROP COLUMNS IF EXISTS (z, none);"
      "COMMENT ON COLUMN t.w IS 'first'; ALTER TABLE t ALTER k SET NOT NULL; ALTER TABLE t RENAME TO u");
  reopen();
  EXPECT_EQ(run("DESCRIBE u"), "w,string,first; k,decimal(12,1),null; m,int,mid");
  EXPECT_EQ(run("TABLE u"), "a,1.0,null; null,2.0,null");
  EXPECT_EQ(run("TABLE t"), "TABLE_OR_VIEW_NOT_FOUND");
  EXPECT_EQ(run("UPDATE u SET k = NULL"), "DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
}

TEST_F(Definitions, AChangeThatWouldLoseSomethingIsRefused) {
  must("ALTER TABLE t ADD CONSTRAINT c CHECK (k > 0); CREATE VIEW w AS TABLE t");
  for (const auto& [change, code] : TextMap{{"t ALTER v SET NOT NULL", "DELTA_NEW_NOT_NULL_VIOLATION"},
                                            {"t ALTER v TYPE INT", "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP"},
                                            {"t DROP COLUMN k", "DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE"},
                                            {"t RENAME COLUMN v TO K", "FIELD_ALREADY_EXISTS"},
                                            {"t RENAME TO w", "TABLE_OR_VIEW_ALREADY_EXISTS"},
                                            {"t ADD PRIMARY KEY (v)", "CANNOT_CREATE_PRIMARY_KEY"},
                                            {"t DROP CONSTRAINT d", "DELTA_CONSTRAINT_DOES_NOT_EXIST"},
                                            {"t SET ROW FILTER f ON (a)", "ROUTINE_NOT_FOUND"},
                                            {"w ADD COLUMN n INT", "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"},
                                            {"samples.wanderbricks.users DROP COLUMN name", "PERMISSION_DENIED"}}) {
    EXPECT_EQ(run("ALTER TABLE " + change), code) << change;
  }
  EXPECT_EQ(run("ALTER VIEW w AS SELECT v FROM t WHERE k = 1; ALTER VIEW w RENAME TO x; TABLE x"), "a");
}

TEST_F(Definitions, AQueryNeverSeesColumnsSwapPlaces) {
  must("CREATE OR REPLACE TABLE t AS SELECT 1 AS a, 2 AS b");
  std::atomic<bool> is_over = false;
  const std::jthread reader([&] {
    while (!is_over) EXPECT_EQ(outcome(*warehouse->connect(), {"SELECT a, b FROM t"}), "1,2");
  });
  for (int i = 0; i < 10; ++i) EXPECT_EQ(run("ALTER TABLE t ALTER b FIRST; ALTER TABLE t ALTER a FIRST"), "");
  is_over = true;
}

TEST_F(Definitions, OnlyAChangeOfRowsCountsForTriggers) {
  warehouse->watch_only({"workspace.default.t"});
  const auto commits_after = [&](const std::string& statement) {
    must(statement);
    std::int64_t rows = 0;
    return warehouse->table_versions(rows).at("workspace.default.t").commits;
  };
  EXPECT_EQ(commits_after("COMMENT ON TABLE t IS 'x'; OPTIMIZE t; CREATE TABLE c CLONE t"), 0);
  EXPECT_EQ(commits_after("INSERT INTO t REPLACE USING (k) TABLE c; CREATE OR REPLACE TABLE t CLONE c"), 2);
  EXPECT_EQ(commits_after("DROP TABLE t; ALTER TABLE c RENAME TO t"), 3);
}

TEST_F(Definitions, ShowTableExtendedDrawsTheSchema) {
  must("CREATE TABLE d (id BIGINT NOT NULL, m MAP<INT, ARRAY<STRUCT<a: DECIMAL(4, 1)>>>) COMMENT 'all of it'");
  EXPECT_THAT(run("SHOW TABLE EXTENDED IN default LIKE 'd|absent'"),
              testing::AllOf(testing::StartsWith("default,d,false,Catalog: workspace"), testing::EndsWith(R"(
Type: MANAGED
Provider: delta
Comment: all of it
Schema: root
 |-- id: long (nullable = false)
 |-- m: map (nullable = true)
 |    |-- key: integer
 |    |-- value: array (valueContainsNull = true)
 |    |    |-- element: struct (containsNull = true)
 |    |    |    |-- a: decimal(4,1) (nullable = true)
)")));
}

TEST_F(Definitions, JsonDescribesKeysAndPolicies) {
  must(R"(CREATE TABLE d (id INT CONSTRAINT own PRIMARY KEY, up INT CONSTRAINT parent REFERENCES d);
      CREATE FUNCTION hide(a INT, b INT) RETURN b; ALTER TABLE d ALTER COLUMN up SET MASK hide USING COLUMNS (id))");
  const std::string json = run("DESCRIBE EXTENDED d AS JSON");
  EXPECT_THAT(json, testing::HasSubstr("[(own,PRIMARY KEY (`id`)), "
                                       "(parent,FOREIGN KEY (`up`) REFERENCES `workspace`.`default`.`d` (`id`))]"));
  EXPECT_THAT(json, testing::HasSubstr(R"("function_name":"hide"},"using_column_names":["id"])"));
}

TEST_F(Definitions, ShowCreateTableMakesTheSameTable) {
  must(
      R"(CREATE TABLE d (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, `a b` VARCHAR(3) DEFAULT 'x' COMMENT 'it\'s \\',
          day DATE, y INT GENERATED ALWAYS AS (year(day)), up BIGINT REFERENCES d, CONSTRAINT sane CHECK (y > 2000))
          PARTITIONED BY (y) COMMENT 'all of it' TBLPROPERTIES ('team' = 'data', level 3))");
  const std::string definition = run("SHOW CREATE TABLE d");
  const std::string description = run("DESCRIBE TABLE EXTENDED d");
  EXPECT_THAT(description, HasSubstr(R"(a b,varchar(3),it's \;)"));
  EXPECT_THAT(description, HasSubstr("# Partition Information,,; # col_name,data_type,comment; y,int,null"));
  EXPECT_THAT(description, HasSubstr("d_d_fk,FOREIGN KEY (`up`) REFERENCES `workspace`.`default`.`d` (`id`)"));
  must("DROP TABLE d; " + definition);
  reopen();
  EXPECT_EQ(run("SHOW CREATE TABLE d"), definition);
  EXPECT_EQ(run("DESCRIBE TABLE EXTENDED d"), description);
  EXPECT_EQ(run("ALTER TABLE d UNSET TBLPROPERTIES (level); SHOW TBLPROPERTIES d"),
            "delta.constraints.sane,y > 2000; team,data");
  EXPECT_EQ(run("SHOW TBLPROPERTIES d ('team')"), "team,data");
  EXPECT_EQ(run("DESCRIBE d day"), "col_name,day; data_type,date; comment,NULL");
  EXPECT_THAT(run("DESCRIBE DETAIL d"),
              HasSubstr(R"(["y"],[],0,0,{"delta.constraints.sane":"y > 2000","team":"data"})"));
  EXPECT_EQ(run("DESCRIBE SELECT y + 1L AS n FROM d"), "n,bigint,null");
}

TEST_F(Definitions, InformationSchemaListsItsCatalog) {
  must(
      "CREATE VIEW w AS SELECT k FROM t; CREATE TABLE main.default.m (a DECIMAL(5,2) PRIMARY KEY, b INT, CHECK (b > "
      "0));"
      "CREATE TABLE main.default.n (a DECIMAL(5,2) REFERENCES main.default.m); COMMENT ON SCHEMA main.default IS "
      "'shared';"
      "CREATE FUNCTION f(x BIGINT DEFAULT 1) RETURN x; CREATE VOLUME t");
  for (const auto& [query, rows] : TextMap{
           {"table_name, table_type FROM information_schema.tables", "t,MANAGED; w,VIEW"},
           {"table_catalog FROM system.information_schema.tables WHERE table_name IN ('t', 'm')", "main; workspace"},
           {"ordinal_position, full_data_type, data_type, numeric_scale, is_nullable FROM "
            "main.information_schema.columns WHERE table_name = 'm'",
            "0,decimal(5,2),DECIMAL,2,NO; 1,int,INT,null,YES"},
           {"view_definition FROM information_schema.views", "SELECT k FROM t"},
           {"schema_name, comment FROM main.information_schema.schemata", "default,shared"},
           {"catalog_name FROM main.information_schema.catalogs", "main"},
           {"constraint_name, constraint_type FROM main.information_schema.table_constraints",
            "m_check,CHECK; m_pk,PRIMARY KEY; n_m_fk,FOREIGN KEY"},
           {"check_clause FROM main.information_schema.check_constraints", "b > 0"},
           {"table_name, column_name, ordinal_position FROM main.information_schema.key_column_usage", "m,a,1; n,a,1"},
           {"unique_constraint_name FROM main.information_schema.referential_constraints", "m_pk"},
           {"routine_name, data_type, routine_definition FROM information_schema.routines", "f,LONG,x"},
           {"parameter_name, parameter_default FROM information_schema.parameters", "x,1"},
           {"volume_name FROM information_schema.volumes", "t"}}) {
    EXPECT_EQ(run("SELECT " + query + " ORDER BY ALL"), rows) << query;
  }
  EXPECT_EQ(run("TABLE information_schema.table_privileges"), "UNSUPPORTED_FEATURE");
  EXPECT_EQ(run("DELETE FROM information_schema.tables"), "UNSUPPORTED_FEATURE");
}

TEST_F(Definitions, FunctionsTakeArgumentsByPlaceOrName) {
  must(
      "CREATE FUNCTION t(x INT, step INT DEFAULT 10) RETURNS STRING COMMENT 'adds' RETURN x + t.step;"
      "CREATE FUNCTION label(key INT) RETURN SELECT max(v) FROM t WHERE k = key;"
      "CREATE FUNCTION safe(x INT) RETURN CASE WHEN x <> 0 THEN 6 div x END");
  reopen();
  EXPECT_EQ(run("SELECT t(k), t('5', step => k), label(k + 0), typeof(t(1)), safe(0) FROM t ORDER BY k"),
            "11,6,a,string,null; 12,7,null,string,null");
  EXPECT_EQ(run("SELECT t(k % 1), t(count(*)) FROM t GROUP BY t(k % 1)"), "10,12");
  EXPECT_EQ(run("USE CATALOG main; SELECT workspace.default.label(1)"), "a");
  EXPECT_EQ(run("USE CATALOG workspace; SHOW USER FUNCTIONS LIKE 'l*'"), "workspace.default.label");
  EXPECT_THAT(run("DESCRIBE FUNCTION EXTENDED t"),
              HasSubstr("step INT DEFAULT 10; Returns:       STRING; Comment:       adds"));
  for (const auto& [statement, code] :
       TextMap{{"SELECT t()", "REQUIRED_PARAMETER_NOT_FOUND"},
               {"SELECT t(1, 2, 3)", "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"},
               {"SELECT t(y => 1)", "UNRECOGNIZED_PARAMETER_NAME"},
               {"SELECT abs(x => 1)", "NAMED_PARAMETERS_NOT_SUPPORTED"},
               {"SELECT safe(rand())", "UNSUPPORTED_FEATURE"},
               {"SELECT * FROM t(1)", "NOT_A_TABLE_FUNCTION"},
               {"CREATE FUNCTION t() RETURN 1", "ROUTINE_ALREADY_EXISTS"},
               {"CREATE OR REPLACE FUNCTION t(x INT) RETURN t(x)", "CYCLIC_FUNCTION_REFERENCE"},
               {"CREATE FUNCTION p() RETURNS INT LANGUAGE SCALA AS 'x'", "UNSUPPORTED_FEATURE"}}) {
    EXPECT_EQ(run(statement), code) << statement;
  }
  EXPECT_EQ(run("DROP FUNCTION safe; SELECT safe(1)"), "UNRESOLVED_ROUTINE");
}

TEST_F(Definitions, FunctionsGiveTables) {
  must("CREATE FUNCTION up_to(n INT) RETURNS TABLE (key STRING) RETURN SELECT k FROM t WHERE k <= n");
  EXPECT_EQ(run("SELECT up_to.key FROM up_to(1)"), "1");
  EXPECT_EQ(run("SELECT k, key FROM t, LATERAL up_to(k) ORDER BY ALL"), "1,1; 2,1; 2,2");
  EXPECT_EQ(run("SELECT up_to(1)"), "NOT_A_SCALAR_FUNCTION");
}

TEST_F(Definitions, ATemporaryFunctionLastsForItsAttempt) {
  const Script script{
      "CREATE TEMPORARY FUNCTION f(x INT) RETURN x * 7; INSERT INTO t VALUES (f(1), ''); SELECT max(f(k)) FROM t"};
  for (int resumed = 0; resumed < 2; ++resumed) {
    session = warehouse->connect({"attempt"});
    EXPECT_EQ(outcome(*session, script), "49");
    reopen();
  }
  EXPECT_EQ(run("SELECT f(1)"), "UNRESOLVED_ROUTINE");
  EXPECT_EQ(run("CREATE TEMP FUNCTION f() RETURN 1; CREATE VIEW w AS SELECT f() AS n"), "INVALID_TEMP_OBJ_REFERENCE");
}

TEST_F(Definitions, DroppingATemporaryFunctionSparesTheStoredOne) {
  must("CREATE FUNCTION f() RETURN 1; CREATE TEMPORARY FUNCTION f() RETURN 2");
  EXPECT_EQ(run("DROP TEMPORARY FUNCTION f; SELECT f()"), "1");
  EXPECT_EQ(run("DROP TEMPORARY FUNCTION f"), "ROUTINE_NOT_FOUND");
  EXPECT_EQ(run("DROP TEMPORARY FUNCTION IF EXISTS f; SELECT f()"), "1");
}

TEST_F(Definitions, AFunctionIsNotTakenForABuiltInOne) {
  must("CREATE FUNCTION positive() RETURN 1; CREATE FUNCTION my_variant_get(x INT) RETURN x");
  EXPECT_EQ(run("DESCRIBE SELECT default.positive(), my_variant_get(1)"),
            "positive(),int,null; my_variant_get(1),int,null");
  EXPECT_EQ(run("SELECT my_variant_get(k) WITHIN GROUP (ORDER BY k) FROM t"),
            "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX");
}

}  // namespace
}  // namespace rowcall::warehouse
