// Small writes share a transaction, and each must be as if it had its own.
#include <random>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "warehouse/testing/fixture.h"
#include "warehouse/testing/modes.h"

namespace rowcall::warehouse {
namespace {

class GroupCommits : public WarehouseTest {
 protected:
  // Runs the script for :n from 0 to 199 on eight threads, each under its number as the receipt's key.
  std::vector<std::string> in_parallel(const std::string& text) {
    std::vector<std::string> outcomes(200);
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (std::size_t first = 0; first < 8; ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t n = first; n < outcomes.size(); n += 8) {
          const std::string number = std::to_string(n);
          outcomes[n] = outcome(*warehouse->connect({number}), {.text = text, .named = {{"n", {number, "INT"}}}});
        }
      });
    }
    threads.clear();
    return outcomes;
  }
};

TEST_F(GroupCommits, WritesSeeThoseBeforeThem) {
  must("CREATE TABLE t AS SELECT 0 AS k, 0 AS n, current_timestamp() AS at, true AS is_in_order");
  const std::uint64_t before = times_taken(Optimisation::group_commit);
  in_parallel(
      "UPDATE t SET n = n + 1, is_in_order = is_in_order AND at < current_timestamp(), at = current_timestamp() "
      "WHERE k = 0 AND :n >= 0");
  EXPECT_GT(times_taken(Optimisation::group_commit), before);
  EXPECT_EQ(run("SELECT n, is_in_order FROM t"), "200,true");
}

// Each thread has keys of its own, so the end does not depend on the order. Some of a thread's writes never join a
// group, and its next must see them.
TEST_F(GroupCommits, LeaveWhatSingleCommitsWould) {
  const std::vector<std::string> writes{
      "INSERT INTO t SELECT :owner, id + :n * 10, :n, array(id) FROM range(3)",
      "UPDATE t SET v = v + :n, a = array(v) WHERE owner = :owner AND k % 3 = :n % 3",
      "DELETE FROM t WHERE owner = :owner AND k % 7 = :n % 7",
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): several take two lines.
      "UPDATE t SET v = v + 1 WHERE owner = :owner AND k NOT IN (SELECT length(table_name) FROM "
      "information_schema.tables)",
      "MERGE INTO t USING (SELECT id * :n AS k FROM range(1, 9)) s ON owner = :owner AND t.k = s.k "
      "WHEN MATCHED AND v % 5 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET v = v + s.k "
      "WHEN NOT MATCHED THEN INSERT (owner, k, v) VALUES (:owner, s.k, 1)",
      "MERGE INTO t USING range(2) ON owner = :owner AND k = :n WHEN MATCHED THEN DELETE",
      "MERGE INTO t USING range(:n % 3) ON owner = :owner AND k < :n WHEN MATCHED THEN UPDATE SET a = array(id)",
      "INSERT INTO t REPLACE WHERE owner = :owner AND k < :n SELECT owner, k, v + 1, a FROM t WHERE owner = :owner AND "
      "k < :n",
      "UPDATE t SET v = v DIV (k - :n % 8) WHERE owner = :owner AND k < 20"};
  const auto end_state = [&] {
    must(
        "DROP TABLE IF EXISTS t; CREATE TABLE t (owner INT, k BIGINT, v BIGINT) "
        "TBLPROPERTIES (delta.enableChangeDataFeed = true); ALTER TABLE t ADD COLUMN a ARRAY<BIGINT>");
    std::vector<std::string> failures(6);
    std::vector<std::jthread> threads;
    threads.reserve(failures.size());
    for (std::size_t owner = 0; owner < failures.size(); ++owner) {
      threads.emplace_back([&, owner] {
        std::mt19937 random(owner);
        for (int step = 0; step < 80; ++step) {
          const std::string& text = writes[random() % writes.size()];
          const std::string n = std::to_string(1 + random() % 30);
          failures[owner] +=
              outcome(*warehouse->connect(),
                      {.text = text, .named = {{"owner", {std::to_string(owner), "INT"}}, {"n", {n, "INT"}}}}) +
              ",";
        }
      });
    }
    threads.clear();
    reopen();
    return join(failures, "\n") + run("TABLE t ORDER BY owner, k, v, a") +
           run("SELECT _change_type, owner, k, v, a FROM table_changes('t', 0) ORDER BY ALL") +
           run("SELECT key, sum(int(value)) FROM (DESCRIBE HISTORY t), LATERAL explode(operationMetrics) "
               "WHERE key LIKE 'num%' GROUP BY key ORDER BY key");
  };
  const std::uint64_t before = times_taken(Optimisation::group_commit);
  const std::string grouped = end_state();
  EXPECT_GT(times_taken(Optimisation::group_commit), before);
  EXPECT_THAT(grouped, testing::HasSubstr("DIVIDE_BY_ZERO"));
  EXPECT_THAT(grouped, testing::AllOf(testing::HasSubstr("update_preimage"), testing::HasSubstr("numSourceRows")));
  const Mode mode("group_commit,plan_cache");
  EXPECT_EQ(end_state(), grouped);
}

TEST_F(GroupCommits, AWriteThatTurnsOutSlowHoldsUpNoOther) {
  must("CREATE TABLE slow (n BIGINT); CREATE TABLE quick (n INT)");
  const auto sum_up_to = [](std::int64_t end) {
    return fmt::format("INSERT INTO slow SELECT max(id) FROM range({})", end);
  };
  const std::uint64_t before = times_taken(Optimisation::group_commit);
  while (times_taken(Optimisation::group_commit) == before) must(sum_up_to(1));
  std::string ending;
  std::jthread endless(
      [&](const std::stop_token& stop) { ending = outcome(*warehouse->connect(), {sum_up_to(INT64_MAX)}, stop); });
  in_parallel("INSERT INTO quick VALUES (:n)");
  endless = {};
  EXPECT_EQ(ending, "CANCELED");
  EXPECT_EQ(run("SELECT count(*) FROM quick"), "200");
}

TEST_F(GroupCommits, ARowsFailureStaysItsOwn) {
  must("CREATE TABLE t (n INT NOT NULL, small TINYINT)");
  const std::vector<std::string> outcomes = in_parallel("INSERT INTO t VALUES (nullif(:n, 7), :n)");
  for (std::size_t n = 0; n < outcomes.size(); ++n)
    EXPECT_EQ(outcomes[n], n == 7    ? "DELTA_NOT_NULL_CONSTRAINT_VIOLATED"
                           : n > 127 ? "CAST_OVERFLOW_IN_TABLE_INSERT"
                                     : "");
  EXPECT_EQ(run("SELECT count(*), count(DISTINCT n), max(n) FROM t WHERE n = small"), "127,127,127");
  EXPECT_EQ(warehouse->receipt_key_count(), 127);
}

TEST_F(GroupCommits, EachRowHasItsOwnTableAndReceipt) {
  must("CREATE TABLE even (n INT); CREATE TABLE odd (n STRING)");
  for (int pass = 0; pass < 2; ++pass) {
    in_parallel("INSERT INTO IDENTIFIER(if(:n % 2 = 0, 'even', 'odd')) VALUES (:n)");
    EXPECT_EQ(run("SELECT count(*), sum(n) FROM even UNION ALL SELECT count(*), sum(int(n)) FROM odd ORDER BY 2"),
              "100,9900; 100,10000");
    reopen();
  }
}

TEST_F(GroupCommits, FollowsATableThatChanges) {
  must("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); ALTER TABLE t ADD COLUMN b STRING FIRST");
  must("INSERT INTO t VALUES ('x', 2); ALTER TABLE t ALTER COLUMN b SET DEFAULT 'd'; INSERT INTO t (a) VALUES (3)");
  EXPECT_EQ(run("TABLE t ORDER BY a"), "null,1; x,2; d,3");
  must("ALTER TABLE t ADD CONSTRAINT small CHECK (a < 4)");
  EXPECT_EQ(run("INSERT INTO t VALUES ('y', 4)"), "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES");
  for (int n = 0; n < 110; ++n)
    EXPECT_EQ(run(fmt::format("CREATE OR REPLACE TABLE t (a INT); INSERT INTO t VALUES ({}); TABLE t", n)),
              std::to_string(n));
}

TEST_F(GroupCommits, BareValuesKeepTheirClauses) {
  EXPECT_EQ(run("VALUES (1), (2) AS ``(n) ORDER BY n DESC"), "2; 1");
  EXPECT_EQ(run("CREATE TABLE t (n INT); INSERT INTO t VALUES (1) LIMIT 0; SELECT count(*) FROM t"), "0");
}

}  // namespace
}  // namespace rowcall::warehouse
