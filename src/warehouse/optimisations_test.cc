// Each optimisation is taken for the statement that it is meant for, and its switch stops that.
#include "base/optimisations.h"

#include "warehouse/testing/fixture.h"
#include "warehouse/testing/modes.h"

namespace rowcall::warehouse {
namespace {

struct Case {
  Optimisation optimisation;
  const char* statement;
  const char* answer;
};

std::string name_of(Optimisation optimisation) {
  return std::string(optimisation_names.at(static_cast<std::size_t>(optimisation)));
}

class Optimisations : public WarehouseTest, public testing::WithParamInterface<Case> {
 protected:
  // How often running the statement takes it.
  std::uint64_t uses() {
    must("CREATE OR REPLACE TABLE t AS SELECT 'a' AS s");
    const std::uint64_t before = times_taken(GetParam().optimisation);
    reopen({{"runs",
             {{"run_id", "BIGINT"}},
             [](std::optional<std::int64_t> /*run_id*/, const Actor&) -> SystemTable::Reader {
               return [](SystemTable::Row&) { return false; };
             }}});
    for (int round = 0; round < 10; ++round)
      EXPECT_EQ(outcome(*session, {.text = GetParam().statement, .named = {{"p", {"b"}}}}), GetParam().answer);
    return times_taken(GetParam().optimisation) - before;
  }
};

TEST_P(Optimisations, AreTakenUnlessTheyAreOff) {
  EXPECT_GT(uses(), 0);
  const Mode mode(name_of(GetParam().optimisation));
  EXPECT_EQ(uses(), 0);
}

INSTANTIATE_TEST_SUITE_P(
    Each, Optimisations,
    testing::Values(
        Case{Optimisation::duckdb_optimiser, "SELECT s FROM t", "a"},
        Case{Optimisation::constant_folding, "SELECT upper('b') FROM t", "B"},
        Case{Optimisation::native_functions, "SELECT substring(s, 1, 1) FROM t", "a"},
        Case{Optimisation::constant_queries, "SELECT upper('b') AS b, 1 + 1", "B,2"},
        Case{Optimisation::group_commit, "DELETE FROM t WHERE s = 'b'; DELETE FROM t; SELECT count(*) FROM t", "0"},
        Case{Optimisation::small_merges,
             "MERGE INTO t USING (SELECT :p AS p) ON s <> '' WHEN MATCHED THEN UPDATE SET s = p; TABLE t", "b"},
        Case{Optimisation::plan_cache, "SELECT s || :p FROM t", "ab"},
        Case{Optimisation::snapshot_reuse, "SELECT s FROM t; SELECT s FROM t", "a"},
        Case{Optimisation::filter_pushdown, "SELECT count(*) FROM system.rowcall.runs WHERE run_id = 3", "0"}),
    [](const auto& each) { return name_of(each.param.optimisation); });

TEST(OptimisationNames, MustBeKnown) { EXPECT_THROW(disable_optimisations("constant_folding,foldng"), UsageError); }

}  // namespace
}  // namespace rowcall::warehouse
