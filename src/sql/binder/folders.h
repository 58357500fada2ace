#pragma once

#include "sql/binder/binder.h"
#include "sql/delta_snapshot.h"
#include "sql/syntax/statements.h"

// Tables in Delta folders: delta.`path`, and those with a LOCATION.
namespace rowcall::sql {

// Nothing unless the name is delta.`path`.
std::optional<std::string> folder_path(Binder& binder, const Name& name);
std::shared_ptr<DeltaSnapshot> open_folder(Binder& binder, const FolderRequest& request, Offset offset);

// These take the folder's lock, unless there is no `access`.
ObjectPtr table_at_path(Binder& binder, const std::string& path, std::optional<Access> access, Offset offset);
// What the catalog lists, with the definition that an external table's log has now.
ObjectPtr up_to_date(Binder& binder, const ObjectPtr& listed, std::optional<Access> access, Offset offset);
// Null if the catalog has none. It takes no lock.
ObjectPtr peek_table(Binder& binder, const Name& name);

// In the place of Binder::save.
ObjectPtr save_in_folder(Binder& binder, Object table);

// Gives false if the statement is about a managed table. `existing` is the catalog's.
bool create_in_folder(Binder& binder, const Create& create, const ObjectPtr& existing);
// Whether the write must make its table. If only the folder has it, it is entered in the catalog, and `name` becomes
// its path.
bool must_create(Binder& binder, const Save& save, Name& name);
// Whether the statement is DataFrameWriter.save.
bool saves_by_path(const Binder& binder);

void bind_statement(Binder& binder, const Convert& convert);

}  // namespace rowcall::sql
