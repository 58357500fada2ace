#pragma once

#include "sql/history.h"
#include "sql/streams.h"

// Delta tables in folders, which other engines read and write too.
//
// A statement sees one version. It writes as to a managed table, but into two temporary tables: `folder_changes` gets
// the new rows, and that of its removed rows the others, each with its row id as `added`. The warehouse then makes
// files of them, and commits those.
namespace rowcall::sql {

struct Commit;

inline constexpr const char* folder_changes = "changes";

struct FolderRequest {
  std::string path;
  bool writes = false;
  bool is_stored = false;  // As a table's location, so its maker had the right to reach it.

  auto operator<=>(const FolderRequest&) const = default;
};

// A folder's latest version. Its methods throw Error.
class DeltaSnapshot : public VersionReader {
 public:
  struct Size {
    std::int64_t files = 0;
    std::int64_t bytes = 0;
  };

  struct Protocol {
    int reader_version, writer_version;
    std::vector<std::string> features;
  };
  struct Restoration {
    Size table, removed, restored;
  };

  virtual std::string url() const = 0;
  // It is the same for all addresses of the folder.
  virtual Path lock() const = 0;
  // Negative while there is no table.
  virtual std::int64_t version() const = 0;
  // Without a table, whether there is data of another kind.
  virtual bool holds_files() const = 0;

  // It has no path. Its provider gives one more column than it has, with each row's id.
  virtual Object table(std::int64_t version) const = 0;
  // The latest rows, under a definition that an ALTER or a write has changed.
  virtual std::shared_ptr<const Provider> rows_as(const Object& table) const = 0;
  // Throws Error if Rowcall cannot write that to the log.
  virtual void check(const Commit& commit) const = 0;

  // Its columns are named as in the managed tables' ledger. It has the latest versions, and perhaps only that many.
  virtual ObjectPtr history(std::int64_t most) const = 0;
  // The stamp of the last COPY INTO, which is 0 for another engine's. Nothing if the table was replaced since.
  virtual std::optional<std::int64_t> last_load() const = 0;
  // It has the columns of the change feed, whichever rows it gives.
  virtual ObjectPtr changes(std::int64_t first, std::int64_t last, TableStreamOptions::Rows rows) const = 0;
  virtual Size size() const = 0;
  virtual Protocol protocol() const = 0;
  // By their paths in the folder, those that no version of that time needs.
  virtual std::vector<std::string> unused_files(std::int64_t retention) const = 0;

  // These choose the files of the next commit, which has no steps.
  // It puts back those of that version.
  virtual Restoration restore_files(std::int64_t version) = 0;
  // It joins the small ones of each partition. Gives false if there are none.
  virtual bool compact_files() = 0;
  // It takes over the Parquet files that are there. Gives their columns, then the partitions'.
  virtual std::vector<Field> adopt_files(const std::vector<Field>& partitions) = 0;
};

}  // namespace rowcall::sql
