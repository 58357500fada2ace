#include "store/schema.h"

#include <gmock/gmock.h>

#include "store/store.h"

namespace rowcall::store {
namespace {

class Schema : public ::testing::Test {
 protected:
  static std::string code_of(const std::function<void()>& work) {
    try {
      work();
    } catch (const StoreError& error) {
      return error.problem().code;
    }
    return "none";
  }
  std::vector<std::string_view> with_next(std::string_view script) {
    std::vector<std::string_view> scripts(migrations().begin(), migrations().end());
    scripts.push_back(script);
    return scripts;
  }

  ScratchFolder folder;
  fs::path file = folder.path() / "runs.sqlite";
};

TEST_F(Schema, OpensAStoreOfEveryEarlierVersion) {
  for (std::size_t version = 1; version <= migrations().size(); ++version) {
    fs::remove(file);
    {
      Database database(file);
      migrate(database, migrations().first(version));
      database.run(
          "INSERT INTO queries (id, name, text, details, is_trashed, create_time, update_time) "
          "VALUES ('1', 'q', 'SELECT 1', '{}', 0, 0, 0)");
    }
    EXPECT_EQ(Store(file).find_query_named("q").value().text, "SELECT 1") << "version " << version;
  }
}

TEST_F(Schema, RunsOnlyTheScriptsThatAStoreLacks) {
  const std::string identity = Store(file).identity();
  Database database(file);
  migrate(database, with_next("ALTER TABLE settings ADD COLUMN note TEXT DEFAULT 'new'"));
  EXPECT_EQ(database.find<std::string>("SELECT value || note FROM settings"), identity + "new");
}

TEST_F(Schema, AFailedMigrationChangesNothing) {
  const std::string identity = Store(file).identity();
  Database database(file);
  EXPECT_THROW(migrate(database, with_next("DELETE FROM settings; no such statement")), StoreError);
  EXPECT_EQ(Store(file).identity(), identity);
}

TEST_F(Schema, RefusesANewerStoreUntouched) {
  {
    Database database(file);
    migrate(database, with_next("CREATE TABLE later (a)"));
  }
  const std::string before = read_bytes(file);
  EXPECT_EQ(code_of([&] { Store{file}; }), "STORE_TOO_NEW");
  EXPECT_EQ(read_bytes(file), before);
}

TEST_F(Schema, RefusesADamagedStoreUntouched) {
  const std::string noise(8192, 'x');
  write_file(file, noise);
  EXPECT_EQ(code_of([&] { Store{file}; }), "STORE_DAMAGED");
  EXPECT_EQ(read_bytes(file), noise);
}

}  // namespace
}  // namespace rowcall::store
