// The room that tables take on the disk.
#include <thread>

#include <fmt/format.h>

#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

constexpr const char* free_at_once =
    "SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM big RETAIN 0 HOURS";

class Vacuum : public WarehouseTest {
 protected:
  Vacuum() {
    must(
        "CREATE TABLE big AS SELECT id, md5(string(id)) AS s FROM range(300000); "
        "CREATE TABLE small (id BIGINT GENERATED ALWAYS AS IDENTITY, s STRING); INSERT INTO small (s) VALUES ('a')");
    reopen();
  }

  std::uintmax_t bytes() const { return fs::file_size(folder / "tables.duckdb"); }
};

TEST_F(Vacuum, GivesBackWhatWasFreedAndKeepsAllElse) {
  const Script insert{"CREATE TABLE last AS SELECT id FROM range(200000); INSERT INTO small (s) VALUES ('b')"};
  EXPECT_EQ(outcome(*warehouse->connect({"key"}), insert), "");
  reopen();
  const std::uintmax_t before = bytes();
  must("DELETE FROM big WHERE id >= 1000; VACUUM big");
  EXPECT_GT(bytes(), before * 9 / 10);
  must(free_at_once);
  EXPECT_LT(bytes(), before / 2);
  EXPECT_EQ(outcome(*warehouse->connect({"key"}), insert), "");
  must("INSERT INTO small (s) VALUES (upper('c'))");
  reopen();
  EXPECT_EQ(run("TABLE small"), "1,a; 2,b; 3,C");
  EXPECT_EQ(run("SELECT count(*), sum(id) FROM big WHERE s = md5(string(id))"), "1000,499500");
  EXPECT_FALSE(fs::exists(folder / "draft"));
}

TEST_F(Vacuum, WaitsForTheQueriesThatAreUnderWay) {
  const std::uintmax_t before = bytes();
  const auto vacuum = [&](const std::vector<Column>&, ArrowSchema&) {
    std::jthread([&] {
      EXPECT_EQ(outcome(*warehouse->connect(), {std::string("TRUNCATE TABLE big; ") + free_at_once}), "");
    }).join();
    EXPECT_GE(bytes(), before);
  };
  session->fetch_arrow({"TABLE big"}, {vacuum, [](ArrowArray&) {}}, {});
  EXPECT_LT(bytes(), before / 2);
}

TEST_F(Vacuum, ASmallTableTakesLittle) {
  const std::uintmax_t before = bytes();
  for (int i = 0; i < 50; ++i) must(fmt::format("CREATE TABLE t{} AS SELECT id, 'x' AS s FROM range(10)", i));
  reopen();
  EXPECT_LT(bytes() - before, 50 * (64 << 10));
}

}  // namespace
}  // namespace rowcall::warehouse
