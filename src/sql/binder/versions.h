#pragma once

#include "sql/binder/queries.h"
#include "sql/history.h"
#include "sql/syntax/statements.h"

// Reading a table's history, and going back in it.
namespace rowcall::sql {

struct TableVersion {
  std::int64_t number;
  ObjectPtr table;  // As it was defined then.
  BoundQuery rows;
  // In a managed table: the stamps of the later writes, and those of its rows that they removed.
  NodePtr later_stamps;
  BoundQuery lost_rows;
};

// `too_late` is the class of the error for a time after the last version.
TableVersion bind_version(Binder& binder, const ObjectPtr& table, const AsOf& given,
                          const char* too_late = "DELTA_TIMESTAMP_GREATER_THAN_COMMIT");
BoundQuery describe_history(Binder& binder, const Object& table, std::int64_t most, Offset offset);
BoundQuery table_changes(Binder& binder, const From::Function& given, bool by_path);
// With the `feed_columns`.
BoundQuery rows_of_versions(Binder& binder, const ObjectPtr& table, std::int64_t start, std::int64_t end,
                            TableStreamOptions::Rows rows, Offset offset);
std::vector<Field> feed_columns(const Object& table);

// These are for the readers above.
std::int64_t bind_time(Binder& binder, const Expression& given);
// The last version that was committed by then. Throws Fault if the history does not reach from before to after it.
std::int64_t version_at(Binder& binder, const Object& table, const Expression& time, const char* too_late);
Fault expired_version(const Object& table, std::int64_t version, Offset offset);
// A query of no rows, which fails unless the history still has that version and nothing has expired from another on.
// Earlier rows may be freed between planning and reading.
NodePtr expiry_guard(const Object& table, const std::vector<Field>& columns, std::int64_t kept,
                     std::int64_t whole_from);

void bind_statement(Binder& binder, const Restore& restore);
void bind_statement(Binder& binder, const Undrop& undrop);
void bind_statement(Binder& binder, const Vacuum& vacuum);
void bind_statement(Binder& binder, const Undo& undo);
void show_dropped_tables(Binder& binder, const Path& schema);

}  // namespace rowcall::sql
