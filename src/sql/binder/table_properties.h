#pragma once

#include <string_view>

#include "sql/catalog.h"
#include "sql/source.h"

// Delta's table properties: which exist, and what they take. Keys under `delta.` match in any case.
namespace rowcall::sql {

// Empty if the table lacks it.
std::string_view property(const Object& table, std::string_view key);
bool is_on(const Object& table, std::string_view key);
bool maps_columns(const Object& table);
inline bool widens_types(const Object& table) { return is_on(table, "delta.enableTypeWidening"); }
// Throws Fault if the properties do not go with the columns, or with those that the table had before.
void check_properties(const Object& table, const Object* before, Offset offset);

// Of any object. Throws Fault for what Delta refuses on a table.
void set_properties(Object& object, const Properties& properties, const SessionState& session, Offset offset);
void unset_property(Object& object, const std::string& key);
// Gives a new table the session's defaults that it does not set itself, and the features of one that it replaces.
void inherit_properties(Object& table, const Object* replaced, const SessionState& session, Offset offset);

}  // namespace rowcall::sql
