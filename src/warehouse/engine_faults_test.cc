// Queries that some release of DuckDB answers wrongly. The values are those that Spark gives.
#include <fmt/format.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

class EngineFaults : public WarehouseTest {};

TEST_F(EngineFaults, DedupeKeepsEachValueInItsColumn) {
  must("CREATE TABLE t AS SELECT * FROM VALUES ('JP', '靴', 1), ('JP', '靴', 5), ('DE', 'Hut', NULL) t(a, b, n)");
  EXPECT_EQ(run("SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY b, a ORDER BY n DESC) = 1 ORDER BY a"),
            "DE,Hut,null; JP,靴,5");
}

TEST_F(EngineFaults, LimitsSeeEveryRowGroup) {
  must("CREATE TABLE t AS SELECT id, id DIV 125000 * 2 AS k, '県' || id % 3 AS s FROM range(260000)");
  EXPECT_EQ(run("SELECT DISTINCT k FROM t ORDER BY k LIMIT 3"), "0; 2; 4");
  EXPECT_EQ(run("SELECT count(*) FROM (SELECT * FROM t ORDER BY id OFFSET 7)"), "259993");
  EXPECT_EQ(run("SELECT s FROM t ORDER BY s DESC LIMIT 1"), "県2");
  EXPECT_EQ(run("SELECT max(id) FROM t WHERE k = 1"), "null");
  must("DELETE FROM t WHERE id < 122878");
  EXPECT_EQ(run("SELECT id FROM t ORDER BY id LIMIT 4"), "122878; 122879; 122880; 122881");
}

TEST_F(EngineFaults, LimitsSeePastAnEmptiedRowGroup) {
  must("CREATE TABLE t AS SELECT id FROM range(250000); DELETE FROM t WHERE id < 122880; INSERT INTO t VALUES (7)");
  EXPECT_EQ(run("SELECT id FROM t ORDER BY id LIMIT 1"), "7");
}

TEST_F(EngineFaults, NoLaterStepFiltersAheadOfALimit) {
  must("CREATE TABLE t AS SELECT id FROM range(260000); CREATE TABLE wanted AS SELECT id + 200000 AS id FROM range(3)");
  EXPECT_EQ(run("SELECT count(*) FROM (SELECT id FROM t OFFSET 5000) JOIN wanted USING (id)"), "3");
}

TEST_F(EngineFaults, ALimitAboveAnOuterJoinInventsNoUnmatchedRow) {
  must(
      "CREATE TABLE t AS SELECT id DIV 123000 AS k FROM range(700000); CREATE TABLE u AS SELECT id AS j FROM range(7)");
  for (const std::string joined : {"t RIGHT JOIN u ON k = j", "u LEFT JOIN t ON k = j", "t FULL JOIN u ON k <=> j"}) {
    EXPECT_EQ(run("SELECT k FROM " + joined + " ORDER BY k LIMIT 3"), "null; 0; 0");
    EXPECT_EQ(run("WITH w AS (SELECT k FROM " + joined + " ORDER BY k) SELECT * FROM w LIMIT 3"), "null; 0; 0");
    EXPECT_EQ(run("SELECT DISTINCT k FROM " + joined + " ORDER BY k LIMIT 3"), "null; 0; 1");
  }
}

TEST_F(EngineFaults, DedupeFollowsAnyFilter) {
  must("CREATE TABLE t AS SELECT id, id % 2 AS k FROM range(9)");
  EXPECT_EQ(run("SELECT id FROM (SELECT *, row_number() OVER (ORDER BY id) AS n FROM t) WHERE n BETWEEN 2 AND 5 "
                "QUALIFY row_number() OVER (PARTITION BY k ORDER BY id DESC) = 1 ORDER BY id"),
            "3; 4");
}

TEST_F(EngineFaults, WindowsReadRandomValuesOnce) {
  must("CREATE TABLE t AS SELECT id FROM range(5)");
  EXPECT_EQ(run("SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY u) AS n FROM (SELECT uuid() AS u FROM t))"),
            "5");
}

TEST_F(EngineFaults, WindowsKeepTheirFramesAndKeys) {
  EXPECT_EQ(run("SELECT count(*) OVER (ORDER BY id DIV 2 RANGE BETWEEN 1 PRECEDING AND 0 PRECEDING) FROM range(2)"),
            "2; 2");
  EXPECT_EQ(run("SELECT count(*) OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM range(3)"), "1; 2; 2");
  EXPECT_EQ(run("SELECT first(id) OVER (ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) FROM range(3)"), "1; 2; null");
  EXPECT_EQ(run("SELECT count(*) OVER (PARTITION BY a, a), count(*) OVER (PARTITION BY a, b) FROM VALUES (1, 1), (1, "
                "2) t(a, b)"),
            "2,1; 2,1");
}

TEST_F(EngineFaults, CorrelatedSubqueriesKeepTheirComparisons) {
  must(
      "CREATE TABLE a AS SELECT * FROM VALUES (1, 5), (2, NULL) t(k, v);"
      "CREATE TABLE b AS SELECT * FROM VALUES (1, 6), (2, 7) t(k, v)");
  EXPECT_EQ(run("SELECT k, EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v <> a.v) FROM a ORDER BY k"),
            "1,true; 2,false");
  EXPECT_EQ(run("SELECT k FROM a WHERE k = 0 OR NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v <> a.v)"), "2");
  EXPECT_EQ(run("SELECT k FROM b WHERE EXISTS (SELECT 1 FROM b c WHERE b.v > c.v AND c.k <> b.v)"), "2");
}

TEST_F(EngineFaults, EqualOrBothNullCanBeUnknown) {
  must("CREATE TABLE t AS SELECT * FROM VALUES (1, 1, NULL), (2, NULL, NULL), (3, 1, 2) t(id, a, b)");
  EXPECT_EQ(run("SELECT a = b OR (a IS NULL AND b IS NULL) FROM t ORDER BY id"), "null; true; false");
  EXPECT_EQ(run("SELECT id FROM t WHERE NOT (a = b OR (isnull(a) AND isnull(b)))"), "3");
  EXPECT_EQ(run("SELECT id FROM t WHERE a = b OR (a IS NULL AND b IS NULL)"), "2");
}

TEST_F(EngineFaults, NullIsDistinctInARowGroupOfNothingElse) {
  must("CREATE TABLE t AS SELECT if(id < 130000, NULL, id % 3) AS n FROM range(130003)");
  EXPECT_EQ(run("SELECT count(*) FROM t WHERE n IS DISTINCT FROM 1 OR n > 5"), "130002");
  EXPECT_EQ(run("SELECT count(*) FROM (SELECT n, 1 AS one FROM t) WHERE n > 5 OR NOT one <=> n"), "130002");
}

TEST_F(EngineFaults, AComparisonThatIsGroupedByCanBeNegated) {
  for (const char* key : {"id = 1", "id <=> 1", "id IN (1, 5)"}) {
    EXPECT_EQ(run(fmt::format("SELECT NOT {0}, count(*) FROM range(3) GROUP BY {0} ORDER BY 1", key)),
              "false,1; true,2");
  }
}

TEST_F(EngineFaults, AntiJoinsKeepRowsWhenTheOtherSideHasNone) {
  must("CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE marks AS SELECT 5 AS mark; DELETE FROM marks WHERE mark = 5");
  EXPECT_EQ(run("SELECT n FROM t LEFT ANTI JOIN marks ON n <= mark"), "1");
  EXPECT_EQ(run("SELECT n FROM t LEFT ANTI JOIN marks ON NOT mark < n"), "1");
  EXPECT_EQ(run("SELECT n FROM t WHERE NOT EXISTS (SELECT 1 FROM marks WHERE n <= mark)"), "1");
}

TEST_F(EngineFaults, FieldsOfAStructCanBeReadBesideALongInList) {
  must("CREATE TABLE t AS SELECT id, id AS n, named_struct('a', id, 'b', string(id)) AS s FROM range(9)");
  EXPECT_EQ(run("SELECT id FROM t WHERE id >= (SELECT max(id) FROM t "
                "WHERE (n = 1 OR s.a NOT IN (1, 2, 3, 4, 8)) AND (id IS NULL OR s.b <> '7')) ORDER BY id"),
            "6; 7; 8");
}

TEST_F(EngineFaults, AggregatesKeepTheirRareValues) {
  EXPECT_EQ(run("SELECT try_sum(9223372036854775807 - id) > 0 FROM range(2)"), "null");
  EXPECT_EQ(run("SELECT string(mode(if(id < 3, double('NaN'), 1D))), mode(float(id DIV 2 - 2), true) FROM range(5)"),
            "NaN,-2.0");
}

}  // namespace
}  // namespace rowcall::warehouse
