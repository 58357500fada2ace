#pragma once

#include "sql/binder/writes.h"
#include "sql/history.h"

// The steps that change a table's rows, so that its history is kept. See sql/history.h.
namespace rowcall::sql {

// The steps from now on make one version of the table, which may be about to be created.
Commit& begin_commit(Binder& binder, const ObjectPtr& table, std::string operation, Commit::Parameters parameters = {});
// Once the statement is bound.
void finish_commits(Binder& binder);

// For parameters. A condition keeps its markers, so that the plan serves any of their values.
std::string condition_text(Binder& binder, const Expression& condition);
// These give JSON. The first is a list of the condition, if there is one.
std::string predicate_text(Binder& binder, const ExpressionPtr& condition);
std::string list_text(const std::vector<std::string>& names);
// Those of a statement that defines the table.
Commit::Parameters definition_parameters(const Object& table);

// These throw Fault unless the table has versions. The second is for a managed one.
VersionReader& versions_of(Binder& binder, const Object& table, Offset offset);
HistoryReader& history_of(Binder& binder, const Object& table, Offset offset);
bool is_setting_on(const Binder& binder, std::string_view key, bool otherwise = false);
inline bool is_streams_write(const Binder& binder) { return binder.write_options.contains("queryId"); }
// In the form of a UUID.
std::string public_id(const Object& table);
// What a row is taken to need, in bytes.
std::int64_t nominal_width(const Object& table);

BoundPtr stamp(bool updates = false);
// Whether a stored stamp is among those that the query gives.
BoundPtr is_stamped(const BoundPtr& stored, const NodePtr& stamps);
// The table's columns from one of its two stored tables, under relation 0.
logical::Select stored_rows(const Object& table, const std::string& storage, BoundPtr where = nullptr);

// Gives the table new, empty storage.
void new_storage(Binder& binder, Object& table);
// Whether its rows are too many to copy when all of them go.
bool is_large(Binder& binder, const Object& table);

// For a Delta folder, once its columns are settled.
void make_changes(Binder& binder, const Object& table);

// These give the figure that counts the rows.
// The rows say when they were `added`, and when they are `gone`.
std::size_t keep_removed(Binder& binder, const Object& table, logical::Select rows);
std::size_t add_step(Binder& binder, const Object& table, logical::Select rows, bool updates = false);
// With no condition the table may move to new storage.
std::size_t remove_step(Binder& binder, Target& written, const BoundPtr& where);
std::size_t update_step(Binder& binder, const Target& written, const BoundList& row, const BoundPtr& where);
// The table is about to get new storage without these rows.
std::size_t leave_rows(Binder& binder, const Target& written);

}  // namespace rowcall::sql
