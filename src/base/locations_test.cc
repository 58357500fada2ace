#include "base/locations.h"

#include <gmock/gmock.h>

#include "base/mounts.h"

namespace rowcall {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using NewPaths = Locations::NewPaths;

class Addresses : public testing::Test {
 protected:
  Addresses() {
    settings.mapping = [this](const Project&) { return mapping; };
    fs::create_directories(settings.dbfs_folder);
  }

  void map(std::string_view prefix, const fs::path& folder) {
    fs::create_directories(root / folder);
    mapping.prefixes[Address::parse(prefix).key()] = root / folder;
  }
  void mount(std::string_view source, std::string_view point) const {
    Mounts(settings).put(Address::parse(point), Address::parse(source), false);
  }
  Locations locations() const { return {settings, {}}; }

  // "address -> file", or the problem.
  std::string where(const std::string& written, std::optional<NewPaths> new_paths = std::nullopt) const try {
    const Location place = new_paths ? locations().locate_anywhere(written, Locations::Use::read, *new_paths)
                                     : locations().locate(written);
    return place.url() + " -> " + place.real().lexically_relative(root).string();
  } catch (const Error& error) {
    return describe(error.problem());
  }

  const ScratchFolder scratch;
  const fs::path root = fs::canonical(scratch.path());
  LocationSettings settings = LocationSettings::in(root / "home");
  FolderMapping mapping;
};

TEST_F(Addresses, TheLongestPrefixOfWholeNamesWins) {
  map("s3://lake", "lake");
  map("s3a://lake/raw/", "raw");
  map("abfss://c@acct.dfs.core.windows.net", "azure");
  EXPECT_EQ(where("s3://lake"), "s3://lake -> lake");
  EXPECT_EQ(where("S3N://Lake//raw/./A.csv"), "s3n://lake/raw/A.csv -> raw/A.csv");
  EXPECT_EQ(where("s3://lake/raw2/a"), "s3://lake/raw2/a -> lake/raw2/a");
  EXPECT_EQ(where("s3://lake/Raw"), "s3://lake/Raw -> lake/Raw");
  EXPECT_EQ(where("abfs://c@acct.dfs.core.windows.net/x"), "abfs://c@acct.dfs.core.windows.net/x -> azure/x");
  EXPECT_THAT(where("s3://lake2/a"), HasSubstr(R"(rowcall.yml: "s3://lake2": data/lake2)"));
  EXPECT_THAT(where("gs://lake/a"), StartsWith("[UNSUPPORTED_FEATURE]"));
}

TEST_F(Addresses, DbfsIsInTheHomeUnlessItIsMapped) {
  map("/mnt/raw", "raw");
  EXPECT_EQ(where("dbfs:/"), "dbfs:/ -> home/dbfs");
  EXPECT_EQ(where("/mnt/other/a"), "dbfs:/mnt/other/a -> home/dbfs/mnt/other/a");
  EXPECT_EQ(where("dbfs:///mnt/raw/a"), "dbfs:/mnt/raw/a -> raw/a");
  EXPECT_EQ(where("dbfs:/Volumes/C/s/v/a"), "dbfs:/Volumes/c/s/v/a -> home/volumes/c/s/v/a");
  EXPECT_EQ(where("file:/dbfs/mnt/raw/a", NewPaths::local), "dbfs:/mnt/raw/a -> raw/a");
  EXPECT_EQ(where("/dbfs/a", NewPaths::local), "dbfs:/dbfs/a -> home/dbfs/dbfs/a");
}

TEST_F(Addresses, WhatIsWrongIsRefusedWithoutItsCredentials) {
  map("s3://lake", "lake");
  EXPECT_EQ(where("s3a://id:hunter2@lake/a"), "s3a://lake/a -> lake/a");
  for (const char* written : {"s3://lake/../x", "dbfs:/a/../../x", "s3:/lake", "s3://", "abfss://acct/x", "a/b", "",
                              "file:/tmp", "s3://id:hunter2/x@lake", "wasbs://c:hunter2@acct/x", "/Volumes/a"}) {
    EXPECT_THAT(where(written), StartsWith("[INVALID_PATH]")) << written;
    EXPECT_THAT(where(written), Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(where("hdfs://node/a"), HasSubstr("does not support addresses in hdfs"));
}

TEST_F(Addresses, OnlyAWriteMakesAMappedFolder) {
  mapping.prefixes["gs://out/"] = root / "data/out";
  EXPECT_THAT(where("gs://out/a"), StartsWith("[PATH_NOT_FOUND] rowcall.yml maps gs://out to"));
  locations().locate("gs://out/a", Locations::Use::write);
  EXPECT_EQ(where("gs://out/a"), "gs://out/a -> data/out/a");
}

TEST_F(Addresses, AMountFollowsTheMappingOfItsSource) {
  map("s3://lake", "lake");
  map("s3://lake/raw/big", "big");
  mount("s3a://id:hunter2@lake/raw", "/mnt/raw");
  mount("gs://other", "/mnt/other");
  EXPECT_THAT(read_bytes(settings.mounts_file), Not(HasSubstr("hunter2")));
  EXPECT_EQ(where("/mnt/raw/a"), "dbfs:/mnt/raw/a -> lake/raw/a");
  EXPECT_EQ(where("/mnt/raw/big/a"), "dbfs:/mnt/raw/big/a -> big/a");
  EXPECT_THAT(where("/mnt/other/a"), HasSubstr("gs://other, which is mounted at dbfs:/mnt/other"));
  map("/mnt/raw", "own");
  EXPECT_EQ(where("/mnt/raw/big/a"), "dbfs:/mnt/raw/big/a -> own/big/a");
  Mounts(settings).remove(Address::parse("/mnt/other"));
  EXPECT_EQ(where("/mnt/other/a"), "dbfs:/mnt/other/a -> home/dbfs/mnt/other/a");
  EXPECT_FALSE(fs::is_symlink(settings.dbfs_folder / "mnt/other"));
}

TEST_F(Addresses, MountingCanBeRepeatedButDoesNotReplaceOrNest) {
  mount("s3://a", "/mnt/x/y");
  mount("s3://a", "dbfs:/mnt/x/y/");
  for (const char* point : {"/mnt/x/y", "/mnt/x", "/mnt/x/y/z", "/mnt", "/data/x"})
    EXPECT_THROW(mount("s3://b", point), Error) << point;
  EXPECT_EQ(Mounts(settings).all(), (TextMap{{"/mnt/x/y", "s3://a"}}));
}

TEST_F(Addresses, NoLinkLeadsToAMountsFolder) {
  map("s3://lake", "lake");
  fs::create_directory_symlink(root, root / "lake/door");
  mount("s3://lake/door", "/mnt/raw");
  EXPECT_THAT(where("/mnt/raw/a"), HasSubstr("is a link"));
}

TEST_F(Addresses, AListingLeadsIntoLongerPrefixes) {
  map("s3://lake", "lake");
  map("s3://lake/b/deep", "deep");
  write_file(root / "lake/a", "");
  write_file(root / "lake/c", "");
  const Locations all = locations();
  const Location top = all.locate("s3a://lake");
  std::vector<std::string> names;
  for (const auto& entry : all.list(top)) names.push_back(entry.name + (entry.is_folder ? "/" : ""));
  EXPECT_THAT(names, ElementsAre("a", "b/", "c"));
  EXPECT_TRUE(all.find(all.below(top, "b")));
  EXPECT_EQ(all.below(top, "b/deep/x").real(), root / "deep/x");
  EXPECT_EQ(all.below(top, "b/deep/x").url(), "s3a://lake/b/deep/x");
}

TEST_F(Addresses, APathWithNoSchemeIsWhereItsFilesAre) {
  const std::string path = root / "x";
  const std::string local = "file:" + path + " -> x";
  const std::string in_dbfs = "dbfs:" + path + " -> home/dbfs" + path;
  EXPECT_EQ(where(path, NewPaths::local), local);
  EXPECT_EQ(where(path, NewPaths::in_dbfs), in_dbfs);
  write_file(path, "");
  EXPECT_EQ(where(path, NewPaths::in_dbfs), local);
  EXPECT_EQ(where(path), in_dbfs);
  write_file(settings.dbfs_folder.native() + path, "");
  EXPECT_THAT(where(path, NewPaths::local), HasSubstr("both DBFS and this machine have it"));
  EXPECT_EQ(where("file:" + path, NewPaths::in_dbfs), local);
  fs::remove(path);
  EXPECT_EQ(where(path, NewPaths::local), in_dbfs);
  map(root.native(), "mapped");
  EXPECT_EQ(where(path, NewPaths::local), "dbfs:" + path + " -> mapped/x");
}

}  // namespace
}  // namespace rowcall
