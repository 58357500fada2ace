#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sql/plan/nodes.h"
#include "sql/plan/parameters.h"
#include "sql/streams.h"

namespace rowcall::sql {

struct FileWrite;
struct RemoteWrite;
struct Statement;

// Statements may use one object at the same time if both read it or both append to it.
enum class Access { read, append, exclusive };
using Uses = std::map<Path, Access>;

// Each step gives a *figure*, which is the number of rows that it changed, or else those that it counts.
struct Count {
  std::int64_t value(const std::vector<std::int64_t>& all) const {
    std::int64_t sum = known;
    for (const std::size_t figure : figures) sum += all[figure];
    return std::min(sum * factor, most);
  }

  std::string name;
  std::vector<std::size_t> figures;
  std::int64_t known = 0;  // While planning.
  std::int64_t factor = 1;
  std::int64_t most = INT64_MAX;
};

// A version of a table, as its history will show it.
struct Commit {
  using Parameters = std::map<std::string, std::optional<std::string>>;

  ObjectPtr before;  // Null for a new table.
  ObjectPtr after;
  std::string operation;
  Parameters parameters;
  std::vector<std::size_t> added, removed;  // The figures that count those rows.
  std::vector<Count> metrics;
  bool replaces_rows = false;  // If the storage is new, it did not begin with the old rows.
  bool empties = false;        // It removes all the rows, whatever they are.
  bool reads_table = false;    // For its new rows.
  std::optional<std::string> user_metadata;

  // In a Delta folder.
  bool has_changes = false;  // The steps have made the temporary tables.
  std::optional<std::pair<std::string, std::int64_t>> transaction;
  std::vector<std::string> unused_files;  // To delete after it.
};

// In the place of all the steps of a MERGE, when its rows are few enough to pass through memory.
struct SmallMerge {
  // For each row: its new values, its old ones, `id`, `added`, `action` and `source`. See binder/staging.h.
  NodePtr fates;
  std::vector<bool> updates;  // By column.
  bool repeats;
  std::size_t source_figure;
  std::size_t figure_count;
};

// What one statement does.
struct Plan {
  // Every name that it relies on, with the schemas and catalogs above them.
  Uses uses;
  Needs needs;  // Binding has checked them, so the plan serves only its own principal.
  std::optional<AuditEntry> audit;

  // The statement's result, unless `change_session` takes it.
  NodePtr query;
  std::vector<Field> columns;
  std::optional<BoundList> folded_row;              // The only row of `query`, if it is all constants.
  std::shared_ptr<const FileWrite> files;           // Takes the rows of `query`, if it is set.
  std::shared_ptr<const RemoteWrite> remote_write;  // Likewise.

  // One transaction. Beside users' tables, the steps may use the *ledgers* that warehouse/folder.cc defines.
  std::vector<NodePtr> steps;
  std::optional<SmallMerge> small_merge;
  std::vector<ObjectPtr> written;  // The tables whose storage they change.
  std::vector<ObjectPtr> saved;
  std::vector<Path> dropped;
  std::vector<ObjectPtr> dropped_volumes;
  std::set<Path> redefined;  // Tables that it takes alone without changing their rows.

  std::vector<Commit> commits;
  std::vector<ObjectPtr> dropped_tables;
  bool purges = false;  // They cannot be brought back.

  std::vector<Count> counts;
  std::optional<std::size_t> row_step;  // In a statement that reports no counts, the figure of the changed rows.
  std::vector<std::string> notes;       // For the user.
  // Each says why Databricks would refuse the statement, which runs here unless the session is strict.
  std::vector<std::string> unportable;

  // Takes the one row of `query`, if there is a query.
  std::function<void(SessionState&, const std::vector<Value>&)> change_session;

  struct Vacuum {
    std::vector<ObjectPtr> tables;
    std::int64_t retention = 0;
  };
  std::optional<Vacuum> vacuum;

  StreamShape streams;   // A statement that has sources can be described, and not run.
  Path streaming_table;  // Its stream is to run after the steps.
  bool needs_committed_history = false;

  std::unique_ptr<Parameters> parameters = std::make_unique<Parameters>();
  // It reads or changes only the rows of stored tables, so it can run again while the catalog stays as it is.
  bool is_repeatable = false;
  bool uses_session = false;  // Its variables, views or functions.

  bool writes_folder() const { return !commits.empty() && commits[0].after->snapshot; }
  bool writes() const { return !steps.empty() || !saved.empty() || !dropped.empty() || !commits.empty(); }
};

// Binds every name and type. Throws Fault.
Plan plan_statement(const Statement& statement, CatalogReader& catalog, const SessionState& session,
                    const Arguments& arguments);

// Whether it is a query, SHOW or DESCRIBE.
bool gives_rows(const Statement& statement);

}  // namespace rowcall::sql
