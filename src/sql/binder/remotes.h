#pragma once

#include "sql/binder/definitions.h"
#include "sql/remote_request.h"

// Other databases: JDBC, connections and foreign catalogs.
namespace rowcall::sql {

// bind_remote.cc
const FoundRemote& ask_remote(Binder& binder, RemoteRequest::Want want, const Remote& remote, Offset offset);
// All its rows.
BoundQuery bind_remote(Binder& binder, const Remote& remote, Offset offset);
// Those of a table that the catalog has, under its columns. `options` came after WITH.
BoundQuery remote_rows(Binder& binder, const Object& table, const Properties& options, Offset offset);
// remote_query, and the DataFrames' load_jdbc.
BoundQuery remote_function(Binder& binder, const std::string& name, const From::Function& call);
void bind_statement(Binder& binder, const SaveRemote& save);
void insert_remote(Binder& binder, const Insert& insert, const Object& table);

// foreign_catalogs.cc
// Null unless the path is inside one.
ObjectPtr foreign_catalog(const Binder& binder, const Path& path);
ObjectPtr foreign_object(Binder& binder, const Object& catalog, const Path& path);
// CatalogReader::descendants, which here also looks inside a foreign catalog.
std::vector<ObjectPtr> listed_under(Binder& binder, const Path& path, bool with_columns = false);
// Checks what CREATE or ALTER has put in `remote`, and finds a table's columns.
void define_remote(Binder& binder, Object& object, Offset offset);
void check_connection_is_unused(Binder& binder, const Object& connection, Offset offset);
// Without the login.
Properties shown_options(const Remote& remote);

// stand_ins.cc
// The local table that stands for the one which `dbtable` names. Nothing if that is a query.
std::optional<Name> stand_in_name(Binder& binder, const Remote& remote, const FoundRemote& found, Offset offset);
BoundQuery stand_in_rows(Binder& binder, const Remote& remote, const FoundRemote& found, Offset offset);

}  // namespace rowcall::sql
