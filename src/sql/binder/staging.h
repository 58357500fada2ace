#pragma once

#include "sql/binder/writes.h"

// Rows that need more than an expression for each value wait in the temporary table `staged`. Beside the table's own
// columns it has `id`, the row that is to change; `action`; and for each computed column a flag such as `fill3`.
// A row that is to change also brings what it holds now, as `old0` and so on, and `added`.
namespace rowcall::sql {

// What the rows may ask for.
struct Staged {
  bool deletes = false;
  std::vector<bool> updates;  // By column.
  bool inserts = false;
  bool repeats = false;  // Several may delete one row.
};

NodePtr staged_rows(int relation);
// `test` is = or <>, and `action` is insert, update or delete.
BoundPtr has_action(int relation, std::string_view test, const char* action);

// Adds those internal outputs. With a condition, the other rows leave them NULL.
void stage_old_values(logical::Select& rows, const Target& written, const BoundPtr& needed = nullptr);
// `rows` has no outputs.
void stage(Binder& binder, const Target& written, const BoundList& row, bool updates, logical::Select rows);
// Fills in the computed columns, and checks the constraints.
void complete_staged(Binder& binder, const ObjectPtr& written);
// Counts the rows in the order that Databricks gives them: affected, updated, deleted, inserted.
void apply_staged(Binder& binder, const Target& written, const Staged& staged);

// One table's entries in a ledger, as relation 0.
logical::Select ledger_rows(const char* ledger, const std::string& id);
// So that the identity column gives none of these values, which are of the rows of `stored`.
void sync_identity(Binder& binder, const Target& stored, const ColumnDefinition& column, const BoundPtr& value);
void clear_ledger(Binder& binder, const char* ledger, const std::string& id);

}  // namespace rowcall::sql
