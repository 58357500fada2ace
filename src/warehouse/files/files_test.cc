// CSV and JSON, volumes and COPY INTO. Parquet needs another program's files, so tests/test_sql_files.py has it.
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "warehouse/duckdb/database.h"
#include "warehouse/files/options.h"
#include "warehouse/testing/fixture.h"

namespace rowcall::warehouse {
namespace {

using testing::HasSubstr;

class Files : public WarehouseTest {
 protected:
  void put(const std::string& name, std::string_view bytes) { write_file(volume / name, bytes); }
  static std::string reading(const std::string& name, const std::string& options = "") {
    return fmt::format("read_files('/Volumes/main/default/v/{}'{}{})", name, options.empty() ? "" : ", ", options);
  }
  std::string rows(const std::string& name, const std::string& options = "") {
    return run("SELECT * FROM " +
               reading(name, options + (options.empty() ? "" : ", ") + "schemaEvolutionMode => 'none'"));
  }
  std::string types(const std::string& name, const std::string& options = "") {
    return run("SELECT typeof(struct(*)) FROM " + reading(name, options) + " LIMIT 1");
  }

  const fs::path volume = scratch.path() / "volumes/main/default/v";
  const std::string copy =
      "COPY INTO t FROM '/Volumes/main/default/v' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')";
};

TEST_F(Files, CsvTypesAreInferredAsInSpark) {
  put("a.csv",
      "\xEF\xBB\xBFi,l,d,day,at,b,s,none,big\r\n007,1,1,2026-01-31,2026-01-31,TRUE,NA,,1\r\n\r\n"
      "-2,3000000000,1e3,,2026-01-31T10:00:00+01:00,false,1,\"\",12345678901234567890123\n");
  EXPECT_EQ(types("a.csv"),
            "struct<i:int,l:bigint,d:double,day:date,at:timestamp,b:boolean,s:string,none:string,big:decimal(23,0),_"
            "rescued_data:string>");
  EXPECT_EQ(run("SELECT i, d, hour(at), s, none FROM " + reading("a.csv")), "7,1.0,0,NA,null; -2,1000.0,9,1,null");
  EXPECT_EQ(run("SELECT i FROM " + reading("a.csv", "inferColumnTypes => false")), "007; -2");
  EXPECT_EQ(run("SELECT i FROM " + reading("a.csv", "schemaHints => 'I STRING'")), "007; -2");
  EXPECT_EQ(run("SELECT _c0 FROM csv.`dbfs:/Volumes/Main/default/v/a.csv`"), "i; 007; -2");
}

TEST_F(Files, TimesAreInTheSessionsZone) {
  put("a.csv", "at\n2026-01-31 12:00:00\n2026-01-31T12:00:00Z\n");
  EXPECT_EQ(run("SET TIME ZONE 'Asia/Tokyo'; SELECT hour(at) FROM " + reading("a.csv")), "12; 21");
  put("b.csv", "at,time\n2026-01-31 12:00:00,10:00:00\n2026,\n");
  EXPECT_EQ(types("b.csv"), "struct<at:timestamp,time:timestamp,_rescued_data:string>");
  EXPECT_EQ(run("SELECT hour(time) FROM " + reading("b.csv")), "10; null");
  EXPECT_EQ(rows("a.csv", "schema => 'at VARIANT'"), "UNSUPPORTED_FEATURE");
}

TEST_F(Files, CsvQuotesFollowTheOptions) {
  put("spark.csv", "a,b\n\"C:\\dir, \\\"x\\\"\",5\" pipe\n");
  EXPECT_EQ(rows("spark.csv"), "C:\\dir, \"x\",5\" pipe");
  put("sheet.csv", "Title\na;b\n\"x \"\"y\"\"\n\nz\";31/01/2026\n#no\nNA;\n");
  const std::string options =
      "sep => ';', skipRows => 1, comment => '#', nullValue => 'NA', dateFormat => 'dd/MM/yyyy'";
  EXPECT_THAT(problem({"SELECT * FROM " + reading("sheet.csv", options)}).hint, HasSubstr("escape"));
  EXPECT_THAT(problem({"SELECT * FROM " + reading("sheet.csv", options + ", escape => '\"'")}).hint,
              HasSubstr("multiLine"));
  EXPECT_EQ(rows("sheet.csv", options + ", escape => '\"', multiLine => true"), "x \"y\"\n\nz,2026-01-31; null,null");
}

TEST(CsvQuote, ThatIsNeverClosedTakesBoundedMemory) {
  const LineReader endless = [is_first = true](std::string& line) mutable {
    line.assign(std::size_t{1} << 20, 'x');
    if (std::exchange(is_first, false)) line[0] = '"';
    return true;
  };
  std::vector<CsvFields::Field> fields;
  EXPECT_THAT([&] { CsvFields(endless, {.multi_line = true}).next(fields); },
              testing::ThrowsMessage<Error>(HasSubstr("line 1 is not closed within the limit")));
}

// A file of several MiB is read in parts, side by side.
TEST_F(Files, PartsKeepTheOrderTheTypesAndTheLineNumbers) {
  constexpr int lines = 60'000;
  std::string csv = "n,v,pad\r\n";
  std::string json;
  for (int n = 0; n < lines; ++n) {
    const std::string value = n == lines - 9 ? "0.5" : "1";
    csv += fmt::format("{},{},{:é<25}\r\n", n, value, "");
    json += fmt::format(R"({{"n": {}, "v": {}, "p\u0061d": "{:é<25}"}})", n, value, "") + "\n";
  }
  for (const auto& [name, text] : {std::pair{"a.csv", csv}, {"a.json", json}}) {
    put(name, text);
    EXPECT_EQ(run("SELECT count_if(n = place AND length(pad) = 25), sum(v) FROM (SELECT *, "
                  "monotonically_increasing_id() AS place FROM " +
                  reading(name) + ")"),
              "60000,59999.5");
    put(name, text + "\xFF\n");
    EXPECT_THAT(problem({"SELECT * FROM " + reading(name)}).message,
                HasSubstr(fmt::format("Line {} is not valid", text == csv ? lines + 2 : lines + 1)));
  }
  put("a.csv", csv + "1,2,3,4");
  EXPECT_THAT(problem({"SELECT count(*) FROM " + reading("a.csv")}).message, HasSubstr("Line 60002 has 4 values"));
}

TEST_F(Files, BadBytesAreFoundInTheirOwnLineInEveryEncoding) {
  for (const auto& [encoding, bytes] :
       std::map<std::string, std::string>{{"Shift_JIS", "a,b\n1,2\n\x7F\xFF\xFF\n1,4,5\n"},
                                          {"EUC-KR", "a\n1\n\xFF\xFF\n2\n"},
                                          {"UTF-16LE", std::string("a\0\n\0z\0\n\0\0\xDCz\0\n\0", 14)}}) {
    put("a.csv", bytes);
    EXPECT_THAT(problem({"SELECT * FROM " + reading("a.csv", "encoding => '" + encoding + "'")}).message,
                HasSubstr("Line 3 is not valid"))
        << encoding;
  }
}

TEST_F(Files, LinesEndInAnyWayAndInEveryEncoding) {
  put("a.csv", "a\r1\r\n2\n3");
  EXPECT_EQ(rows("a.csv"), "1; 2; 3");
  put("a.csv", std::string("\xFF\xFE"
                           "a\0\n\0\xE9\0",
                           8));
  EXPECT_EQ(rows("a.csv", "encoding => 'UTF-16'"), "é");
  put("a.csv", "a\n\xE9");
  EXPECT_EQ(rows("a.csv", "encoding => 'ISO-8859-1'"), "é");
  put("a.csv", "a\n\xC3");
  EXPECT_EQ(rows("a.csv"), "MALFORMED_CHARACTER_CODING");
  put("a.csv", "a\n" + std::string(std::size_t{33} << 20, 'x'));
  EXPECT_EQ(rows("a.csv"), "LIMIT_EXCEEDED");
}

// The reasons for cutting lines and parsing JSON ourselves. If a later DuckDB fails this, its readers can do more.
TEST_F(Files, DuckDbsOwnReadersWouldChangeOrLoseTheseWithoutAnError) {
  Database database(scratch.path() / "plain.duckdb");
  const auto by_duckdb = [&](const std::string& reader, const std::string& name, const std::string& options) {
    std::vector<std::string> found;
    Connection(database).read(fmt::format("SELECT a FROM {}('{}', columns = {{k: 'INT', a: 'VARCHAR'}}, {})", reader,
                                          (volume / name).string(), options),
                              {{"", sql::Kind::string}}, [&](const std::vector<sql::Value>& row) {
                                found.push_back(row[0].text);
                                return true;
                              });
    return found;
  };
  put("path.csv", "1,\"C:\\new\"\n");
  put("open.csv", "1,\"a\n2,b\n3,c\n");
  put("space.csv", "1, \"a\"\n");
  for (const std::string mode :
       {"strict_mode = true", "strict_mode = false", "null_padding = true", "store_rejects = true"}) {
    const std::string options =
        mode + ", auto_detect = false, header = false, parallel = false, quote = '\"', escape = ";
    EXPECT_THAT(by_duckdb("read_csv", "path.csv", options + "'\\'"), testing::ElementsAre("C:new")) << mode;
    EXPECT_THAT(by_duckdb("read_csv", "space.csv", options + "'\\'"), testing::ElementsAre("a")) << mode;
    for (const char* escape : {"'\\'", "'\"'"})
      EXPECT_LE(by_duckdb("read_csv", "open.csv", options + escape).size(), 1) << mode;
  }
  const std::string schema = "schema => 'k INT, a STRING'";
  EXPECT_EQ(rows("path.csv", schema), "1,C:\\new");
  EXPECT_EQ(rows("space.csv", schema), "1, \"a\"");
  EXPECT_EQ(rows("open.csv", schema), "MALFORMED_CSV_RECORD");

  put("price.json", R"({"k": 1, "a": 12345678901234567.80})");
  EXPECT_THAT(by_duckdb("read_json", "price.json", "format = 'newline_delimited'"),
              testing::ElementsAre(testing::Ne("12345678901234567.80")));
  EXPECT_EQ(rows("price.json", schema), "1,12345678901234567.80");
}

TEST_F(Files, ABrokenFileIsNamedWithItsLine) {
  for (const auto& [bytes, words] : TextMap{{"a,b\n1,2\n\n3,4,5\n", "Line 4 has 3 values"},
                                            {"a,b\n1,\"open\n2,3\n", "opens in line 2"},
                                            {"a;b\n1;2\n", "has ';'"},
                                            {"a,b\n1,caf\xE9\n", "Line 2 is not valid in its encoding"}}) {
    put("a.csv", bytes);
    const std::string message = problem({"SELECT * FROM " + reading("a.csv")}).message;
    EXPECT_THAT(message, HasSubstr("/Volumes/main/default/v/a.csv"));
    EXPECT_THAT(message, HasSubstr(words));
  }
  put("a.csv", "a,b\n1,caf\xE9\n");
  EXPECT_EQ(rows("a.csv", "encoding => 'ISO-8859-1'"), "1,café");
  EXPECT_EQ(rows("a.csv", "format => 'parquet'"), "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER");
  EXPECT_EQ(problem({"SELECT * FROM " + reading("a.csv", "heder => true")}).hint, "Did you mean header?");
}

TEST_F(Files, TheModeDecidesOverValuesThatDoNotFit) {
  put("a.csv", "k,v\n1,a\nx,b\n");
  const std::string schema = "header => true, schema => 'k INT, v STRING'";
  EXPECT_EQ(rows("a.csv", schema), "1,a; null,b");
  EXPECT_EQ(rows("a.csv", schema + ", mode => 'DROPMALFORMED'"), "1,a");
  EXPECT_THAT(problem({"SELECT k FROM " + reading("a.csv", schema + ", mode => 'FAILFAST'")}).message,
              HasSubstr("Line 3 is malformed: \"x\" does not fit the INT column `k`"));
  EXPECT_EQ(run("SELECT _rescued_data FROM " + reading("a.csv", "schemaHints => 'k INT'")),
            R"(null; {"k":"x","_file_path":"dbfs:/Volumes/main/default/v/a.csv"})");
  EXPECT_EQ(rows("a.csv", "header => true, schema => 'v STRING, k INT'"), "MALFORMED_CSV_RECORD");
}

// tests/dataframes/programs/broken_files.txt holds the rules themselves to Spark's answers.
TEST_F(Files, EachReaderKeepsCorruptRecords) {
  put("a.csv", "k,v\n1,a\nx,b\n3,c,d\n");
  put("a.json", "{\"k\":1}\n{\"k\":\n");
  EXPECT_EQ(rows("a.csv", "header => true, schema => 'k INT, v STRING, _corrupt_record STRING'"),
            "1,a,null; null,b,x,b; 3,c,3,c,d");
  EXPECT_EQ(rows("a.json", "schemaHints => '_corrupt_record STRING'"), R"(null,1; {"k":,null)");
  must("CREATE TABLE t (k BIGINT, bad STRING); CREATE TABLE u (k STRING, v STRING)");
  EXPECT_EQ(run("COPY INTO t FROM '/Volumes/main/default/v/a.json' FILEFORMAT = JSON "
                "FORMAT_OPTIONS ('columnNameOfCorruptRecord' = 'bad'); TABLE t"),
            R"(1,null; null,{"k":)");
  EXPECT_EQ(run("COPY INTO u FROM '/Volumes/main/default/v/a.csv' FILEFORMAT = CSV "
                "FORMAT_OPTIONS ('header' = 'true', 'mode' = 'DROPMALFORMED'); TABLE u"),
            "1,a; x,b");
}

TEST_F(Files, WhatIsRescuedIsNotMalformed) {
  put("a.json", R"({"k": "x", "s": {"a": 1, "b": 2}, "l": [{"a": 1}, {"a": "y"}], "more": 3})");
  const std::string json = reading("a.json",
                                   "schema => 'k INT, s STRUCT<a: INT>, l ARRAY<STRUCT<a: INT>>', mode => 'FAILFAST', "
                                   "rescuedDataColumn => 'r'");
  EXPECT_EQ(
      run("SELECT s.a, r FROM " + json),
      R"(1,{"k":"x","s":{"b":2},"l":[null,{"a":"y"}],"more":3,"_file_path":"dbfs:/Volumes/main/default/v/a.json"})");
  put("a.csv", "k,v\nx,a\n2\n");
  EXPECT_EQ(run("SELECT k, v FROM " + reading("a.csv", "schemaHints => 'k INT', mode => 'DROPMALFORMED'")), "null,a");
}

TEST_F(Files, FilesThatSparkWouldMisalignAreRefused) {
  put("a.csv", "1,a\n");
  put("b.csv", "2,b,more\n");
  EXPECT_EQ(run("TABLE csv.`/Volumes/main/default/v`"), "UNSUPPORTED_FEATURE");
}

TEST_F(Files, JsonIsInferredAsInSpark) {
  put("a.json", R"({"n": 1, "s": {"b": [1, 2.5], "a": null}, "mixed": 1.50, "e": {}}

[{"n": 2, "mixed": {"x": true}}, {"list": []}])");
  EXPECT_EQ(types("a.json"),
            "struct<list:array<string>,mixed:string,n:bigint,s:struct<a:string,b:array<double>>,_rescued_data:string>");
  EXPECT_EQ(run("SELECT n, mixed, s.b[0] FROM json.`/Volumes/main/default/v/a.json`"),
            R"(1,1.50,1.0; 2,{"x": true},null; null,null,null)");
  EXPECT_EQ(rows("a.json", "schema => 'mixed MAP<STRING, BOOLEAN>'"), R"(null; {"x":true}; null)");
  put("python.json", "{\"x\": 1}\n{\"x\": NaN}\n{\"x\": -Infinity}\n");
  EXPECT_EQ(rows("python.json"), "1.0; NaN; -Infinity");
  put("pretty.json", "[\n  {\"k\": 1},\n  {\"k\": 2}\n]\n");
  EXPECT_THAT(problem({"SELECT * FROM " + reading("pretty.json")}).hint, HasSubstr("multiLine"));
  EXPECT_EQ(rows("pretty.json", "multiLine => true"), "1; 2");
}

TEST_F(Files, FoldersAndPatternsGiveManyFiles) {
  put("day=2026-01-30/a [1].csv", "k,v\n1,a\n");
  put("day=2026-01-31/b.csv", "v,k,more\nb,2,true\n");
  for (const char* unseen : {"_SUCCESS", ".draft.csv", "_log/c.csv"}) put(unseen, "broken\"");
  put("empty.csv", "");
  EXPECT_EQ(rows(""), "1,a,null,2026-01-30; 2,b,true,2026-01-31");
  EXPECT_EQ(run("SELECT _metadata.file_name, f._metadata.file_size FROM " + reading("*/{b,c}.cs?") + " f"), "b.csv,18");
  EXPECT_EQ(rows("day=2026-01-30/a [1].csv"), "1,a");
  EXPECT_EQ(rows("{none,day=2026-01-31}/{b,c}.csv"), "b,2,true,2026-01-31");
  EXPECT_EQ(run("SELECT count(*) FROM " + reading("", "format => 'text', pathGlobFilter => 'a*'")), "2");
  must("CREATE VIEW w AS SELECT k FROM " + reading(""));
  put("day=2026-02-01/c.csv", "k\n3\n");
  EXPECT_EQ(run("SELECT sum(k) FROM w"), "6");
  EXPECT_EQ(rows("none.csv"), "PATH_NOT_FOUND");
}

TEST_F(Files, NoPathLeavesItsVolume) {
  write_file(scratch.path() / "outside/private.csv", "k\nprivate\n");
  put("own.csv", "k\nown\n");
  fs::create_directory_symlink(scratch.path() / "outside", volume / "door");
  fs::create_symlink(scratch.path() / "outside/private.csv", volume / "link.csv");
  EXPECT_EQ(rows(""), "own");
  EXPECT_EQ(rows("*"), "own");
  EXPECT_EQ(rows("link.csv"), "PATH_NOT_FOUND");
  for (const char* path : {"door/private.csv", "../../../../outside", "{..,x}/v"})
    EXPECT_EQ(rows(path), "INVALID_PATH") << path;
  EXPECT_EQ(run(fmt::format("TABLE csv.`{}/outside`", scratch.path().string())), "PATH_NOT_FOUND");  // In DBFS.
  EXPECT_EQ(run("CREATE TABLE t; COPY INTO t FROM '/Volumes/main/default/v' FILEFORMAT = CSV FILES = ('../v/own.csv')"),
            "INVALID_PATH");
}

TEST_F(Files, CopyLoadsEachFileOnce) {
  must("CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, k INT, v STRING DEFAULT 'none', CHECK (k > 0))");
  put("a.csv", "v,k\n007,1\n");
  EXPECT_EQ(run(copy + "; " + copy + "; TABLE t"), "1,1,007");
  put("b.csv", "k\n2\n");
  put("c.csv", "k\n0\n");
  EXPECT_EQ(run(copy), "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES");
  put("c.csv", "k\n3\n");
  put("a.csv", "k\n99\n");
  must("ALTER TABLE t ALTER v FIRST; TRUNCATE TABLE t");
  reopen();
  must(copy);
  EXPECT_EQ(session->remarks().counts_table()->rows[0],
            R"({"num_affected_rows":2,"num_inserted_rows":2,"num_skipped_corrupt_files":0,)"
            R"("num_files_changed_since_loaded":1})");
  EXPECT_EQ(run("TABLE t"), "none,2,2; none,3,3");
  EXPECT_EQ(run("CREATE OR REPLACE TABLE t DEEP CLONE t; " + copy + "; SELECT sum(k) FROM t"), "5");
  EXPECT_EQ(run(copy + " COPY_OPTIONS ('force' = 'true'); SELECT sum(k) FROM t"), "109");
  EXPECT_EQ(run("DROP TABLE t; CREATE TABLE t (k INT); " + copy + "; SELECT sum(k) FROM t"), "104");
}

TEST_F(Files, CopyShapesItsRows) {
  put("a.json", R"({"k": 1})");
  must("CREATE TABLE t");
  EXPECT_EQ(run("TABLE t"), "DELTA_READ_TABLE_WITHOUT_COLUMNS");
  const std::string json =
      "COPY INTO t FROM (SELECT *, _metadata.file_name AS origin FROM '/Volumes/main/default/v') FILEFORMAT = JSON "
      "PATTERN = '*.json'";
  EXPECT_EQ(run(json), "COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE");
  must(json + " COPY_OPTIONS ('mergeSchema' = 'true')");
  put("b.json", R"({"k": 2, "more": true})");
  put("c.csv", "3,c,false\n");
  must(json +
       " COPY_OPTIONS ('mergeSchema' = 'true'); COPY INTO t BY POSITION FROM '/Volumes/main/default/v' FILEFORMAT = "
       "CSV FILES = ('c.csv')");
  EXPECT_EQ(run("SELECT * FROM t ORDER BY k"), "1,a.json,null; 2,b.json,true; 3,c,false");
}

TEST_F(Files, ParallelCopiesShareTheFiles) {
  must("CREATE TABLE t (k INT)");
  warehouse->watch_only({"workspace.default.t"});
  std::vector<std::jthread> loaders;
  loaders.reserve(4);
  for (int loader = 0; loader < 4; ++loader) {
    loaders.emplace_back([&, loader] {
      for (int k = loader; k < 20; k += 4) {
        put(fmt::format(".{}", k), fmt::format("k\n{}\n", k));
        fs::rename(volume / fmt::format(".{}", k), volume / fmt::format("{}.csv", k));
        EXPECT_EQ(outcome(*warehouse->connect(), {copy}), "");
      }
    });
  }
  loaders.clear();
  EXPECT_EQ(run("SELECT count(*), count(DISTINCT k) FROM t"), "20,20");
  std::int64_t log_rows = 0;
  const std::int64_t commits = warehouse->table_versions(log_rows).begin()->second.commits;
  EXPECT_GT(commits, 0);
  must(copy);
  EXPECT_EQ(warehouse->table_versions(log_rows).begin()->second.commits, commits);
}

TEST_F(Files, AVolumesFilesGoWithIt) {
  EXPECT_EQ(run("USE CATALOG main; CREATE VOLUME v; CREATE VOLUME IF NOT EXISTS v; SHOW VOLUMES"), "default,v");
  EXPECT_TRUE(fs::is_directory(volume));
  EXPECT_EQ(run("CREATE VOLUME v"), "VOLUME_ALREADY_EXISTS");
  put("a.csv", "k\n1\n");

  // As a crash leaves them: one before its DROP committed, and one after.
  const std::string id = warehouse->objects({"main", "default", "/volumes", "v"})[0]->id;
  fs::rename(volume, scratch.path() / "volumes" / (".rowcall-draft-dropped-" + id));
  write_file(scratch.path() / "volumes/.rowcall-draft-dropped-t99/a.csv", "k");
  reopen();
  EXPECT_EQ(rows("a.csv"), "1");
  EXPECT_EQ(run("DROP SCHEMA main.default"), "SCHEMA_NOT_EMPTY");
  must("DROP VOLUME main.default.v");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path() / "volumes"))
    EXPECT_TRUE(entry.is_directory()) << entry;
  EXPECT_EQ(run("DROP VOLUME main.default.v"), "UC_VOLUME_NOT_FOUND");
}

}  // namespace
}  // namespace rowcall::warehouse
