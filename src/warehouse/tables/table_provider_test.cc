// What a provider is asked for, and what EXPLAIN shows of it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using testing::HasSubstr;
using testing::Not;

class Providers : public WarehouseTest {
 protected:
  Providers() {
    reopen({{"runs", {{"run_id", "BIGINT"}, {"n", "INT"}}, [this](std::optional<std::int64_t> run_id, const Actor&) {
               return [this, run_id, next = run_id.value_or(1)](SystemTable::Row& row) mutable {
                 if (next > run_id.value_or(5)) return false;
                 ++rows_read;
                 row = {std::to_string(next), std::to_string(next * 10)};
                 return ++next > 0;
               };
             }}});
    must("CREATE TABLE t AS SELECT id FROM range(2, 5); CREATE VIEW runs AS TABLE system.rowcall.runs");
  }

  // The answer, then how many rows it took.
  std::string counting(const std::string& query) {
    rows_read = 0;
    const std::string answer = run(query);
    return fmt::format("{} of {}", answer, rows_read);
  }

  int rows_read = 0;
};

TEST_F(Providers, AreOfferedTheFiltersOfTheQueriesRoundThem) {
  EXPECT_EQ(counting("SELECT n FROM runs WHERE '3' = run_id AND n > 0"), "30 of 1");
  EXPECT_EQ(counting("SELECT m FROM (SELECT DISTINCT n AS m, run_id AS r FROM runs) WHERE r = 3"), "30 of 1");
  EXPECT_EQ(counting("SELECT n FROM t LEFT JOIN runs ON id = run_id WHERE run_id = 3"), "30 of 1");
  EXPECT_EQ(counting("SELECT count(*) FROM (TABLE runs UNION ALL TABLE runs) WHERE run_id = 3"), "2 of 2");
  EXPECT_EQ(counting("SELECT (SELECT max(n) FROM runs WHERE run_id = 3)"), "30 of 1");
  EXPECT_EQ(counting("DELETE FROM t WHERE id IN (SELECT run_id FROM runs WHERE run_id = 3); SELECT sum(id) FROM t"),
            "6 of 1");
}

TEST_F(Providers, AreOfferedNoneThatWouldChangeOtherRows) {
  EXPECT_EQ(counting("SELECT n FROM (SELECT * FROM runs LIMIT 2) WHERE run_id = 3"), " of 5");
  EXPECT_EQ(counting("SELECT s FROM (SELECT run_id, sum(n) OVER () AS s FROM runs) WHERE run_id = 3"), "150 of 5");
  EXPECT_EQ(counting("SELECT n FROM (SELECT * FROM runs QUALIFY rank() OVER (ORDER BY n) = 1) WHERE run_id = 3"),
            " of 5");
  EXPECT_EQ(counting("SELECT i FROM (SELECT run_id, monotonically_increasing_id() AS i FROM runs) WHERE run_id = 3"),
            "2 of 5");
  EXPECT_EQ(counting("SELECT sum(n) FROM runs WHERE run_id = 3 OR n = 10"), "40 of 5");
  EXPECT_EQ(counting("SELECT count(*) FROM runs LEFT JOIN t ON run_id = 3 AND id = 3"), "5 of 5");
  EXPECT_EQ(counting("SELECT count(*) FROM runs WHERE EXISTS (SELECT 1 FROM t WHERE run_id = 3) OR n = 10"), "2 of 5");
}

TEST_F(Providers, ExplainShowsThePlanAndRunsNothing) {
  EXPECT_EQ(run("EXPLAIN SELECT n FROM system.rowcall.runs JOIN t ON id = run_id WHERE n >= 20"),
            "Select r1.n where (r1.n >= 20)\n"
            "  Join INNER on (r2.id = r1.run_id)\n"
            "    Scan system.rowcall.runs as r1, offered n >= 20\n"
            "    Scan workspace.default.t as r2\n");
  EXPECT_THAT(run("EXPLAIN EXTENDED INSERT INTO t SELECT 1"), HasSubstr("Insert into workspace.default.t\n"));
  EXPECT_THAT(run("EXPLAIN SELECT * FROM t WHERE id = 1"), Not(HasSubstr("offered")));
  EXPECT_EQ(run("EXPLAIN SELECT missing FROM t"), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  EXPECT_EQ(counting("SELECT count(*) FROM t"), "3 of 0");
}

}  // namespace
}  // namespace rowcall::warehouse
