#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sql/catalog.h"
#include "sql/terms/term.h"

namespace rowcall::sql {

struct FileWrite;
struct Statement;

// Statements may use one object at the same time if both read it or both append to it.
enum class Access { read, append, exclusive };
using Uses = std::map<Path, Access>;

// What one statement does.
struct Plan {
  // Every name that it relies on, with the schemas and catalogs above them.
  Uses uses;

  // The statement's result, unless `change_session` takes it.
  TermPtr query;
  std::vector<Field> columns;
  std::optional<std::vector<Value>> known_row;  // What `query` would give, if planning has computed it all.
  std::shared_ptr<const FileWrite> files;       // Takes the rows of `query`, if it is set.

  // One transaction. Beside users' tables, the steps may use two of the warehouse's: identities (id, taken), which
  // counts the values that a table's identity columns have given out, and loaded_files (id, path, size, modified).
  std::vector<TermPtr> steps;
  std::vector<ObjectPtr> saved;
  std::vector<Path> dropped;
  std::vector<ObjectPtr> dropped_volumes;
  std::set<Path> redefined;  // Tables that it takes alone without changing their rows.

  // What the only step does, if it appends one row that planning has computed and checked.
  struct KnownAppend {
    ObjectPtr table;
    std::vector<Value> row;
  };
  std::optional<KnownAppend> known_append;

  // Each is the number of rows that some steps change.
  struct Count {
    std::string name;
    std::vector<std::size_t> steps;
    std::int64_t known = 0;  // While planning.
  };
  std::vector<Count> counts;
  std::optional<std::size_t> row_step;  // In a statement that reports no counts, the one that changes a table's rows.
  std::vector<std::string> notes;       // For the user.
  // Each says why Databricks would refuse the statement, which runs here unless the session is strict.
  std::vector<std::string> unportable;

  // Takes the one row of `query`, if there is a query.
  std::function<void(SessionState&, const std::vector<Value>&)> change_session;

  bool writes() const { return !steps.empty() || !saved.empty() || !dropped.empty(); }
};

// Resolves every name and type. Throws Fault.
Plan plan_statement(const Statement& statement, Catalog& catalog, const SessionState& session);

// Whether it is a query, SHOW or DESCRIBE.
bool gives_rows(const Statement& statement);

}  // namespace rowcall::sql
