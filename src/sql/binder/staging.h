#pragma once

#include "sql/binder/writes.h"

// Rows that need more than an expression for each value wait in the temporary table `staged`. Beside the table's own
// columns it has `id`, the row that is to change; `action`; and for each computed column a flag such as `fill3`.
namespace rowcall::sql {

// What the rows may ask for.
struct Staged {
  bool deletes = false;
  std::vector<bool> updates;  // By column.
  bool inserts = false;
};

NodePtr staged_rows(int relation);
// `test` is = or <>, and `action` is insert, update or delete.
BoundPtr has_action(int relation, std::string_view test, const char* action);

// `rows` has no outputs.
void stage(Binder& binder, const Target& written, const BoundList& row, bool updates, logical::Select rows);
// Fills in the computed columns, and checks the constraints.
void complete_staged(Binder& binder, const ObjectPtr& written);
void apply_staged(Binder& binder, const Target& written, const Staged& staged);

// One table's entries in `identities` or `loaded_files`, as relation 0.
logical::Select ledger_rows(const char* ledger, const std::string& id);
void clear_ledger(Binder& binder, const char* ledger, const std::string& id);

}  // namespace rowcall::sql
