#pragma once

#include "sql/binder/binder.h"
#include "sql/grants.h"
#include "sql/syntax/statements.h"

// The one place that checks a privilege. Binding asks as it meets each name, since an error that came later could tell
// what a table or a file holds. Each `need` notes itself in the plan, and throws Fault if the binder's rights lack it.
namespace rowcall::sql {

// With the way there.
void need(Binder& binder, std::string_view privilege, const Path& securable, Offset offset);
void need_way_to(Binder& binder, const Path& securable, Offset offset);
void need_rows(Binder& binder, const Object& table, Access access, Offset offset);
void need_files(Binder& binder, std::string_view address, bool writes, Offset offset);
// `what` completes "Only an administrator may".
void need_admin(Binder& binder, std::string_view what, Offset offset);
// To create the object, or to change the one at its path.
void need_to_save(Binder& binder, const Object& object);
// To name a database by its address, with these secrets.
void need_to_address(Binder& binder, Remote& remote, Offset offset);
// What the kind of statement needs, whatever it names.
void need_to_run(Binder& binder, const Statement& statement);

// For the text of a stored view or function. A temporary one has its caller's.
Rights rights_of_owner(const Binder& binder, const Object& object);
// For what Rowcall does by itself.
Rights all_rights(const Binder& binder);

std::vector<ObjectPtr> only_visible(const Binder& binder, std::vector<ObjectPtr> objects);

// bind_security.cc
void bind_statement(Binder& binder, const Secure& given);
// Last of all: owners for what is new, and grants that follow what is renamed, dropped or brought back.
void settle_security(Binder& binder);

// bind_locations.cc
void bind_statement(Binder& binder, const ExternalLocation& given);
// Its grants. Throws Fault if there is none.
ObjectPtr require_location(Binder& binder, const Name& name);

// policies.cc
// The rows and values that the table's row filter and masks leave.
BoundFrom with_policies(Binder& binder, const Object& table, BoundFrom source, Offset offset);
// For any other use of its rows. Throws Fault unless its policies plainly hide nothing from the statement's principal.
void refuse_if_hidden(Binder& binder, const Object& table, Offset offset);
// Throws Fault if one of these is a function that the policy of some other table calls. Anyone could take its name.
void check_policies_stay_whole(Binder& binder, const std::vector<ObjectPtr>& dropped, Offset offset);
// Keeps a reader's conditions from being tried on the rows that the query leaves out, where an error would show them.
BoundQuery sealed(Binder& binder, const BoundQuery& rows);

}  // namespace rowcall::sql
