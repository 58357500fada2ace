#pragma once

#include <string_view>

#include "base/address.h"
#include "sql/catalog.h"

// Unity Catalog's rules. What is granted on a securable is an object of its own in the catalog, so that it changes in
// the securable's transaction, and no earlier version of a table can bring it back.
namespace rowcall::sql {

// In the place of a catalog, before the securable's path.
inline constexpr const char* security_folder = "/security";

inline constexpr const char* locations_folder = "/locations";  // Likewise, before an external location's name.
inline constexpr const char* dropped_folder = "/dropped";  // And before the id of a table that UNDROP may bring back.

Path security_path(const Path& securable);
// With nothing stored, it belongs to the home's owner.
Security security_of(const Objects& catalog, const Path& securable);
// The securable, after the catalog and schema above it.
std::vector<Path> lineage_of(const Path& securable);

// TABLE, SCHEMA and so on.
std::string_view securable_type(const Path& securable);
// With dots, and no quotes.
std::string securable_name(const Path& securable);
// As it follows ON.
std::string securable_sql(const Path& securable);
bool is_applicable(std::string_view privilege, const Path& securable);
bool is_in_all_privileges(std::string_view privilege);

struct Requirement {
  std::string_view privilege;
  Path securable;  // For Need::admin, only the words that complete "may not".
};

// USE on what is above the securable.
std::vector<Requirement> way_to(const Path& securable);
// For reading or writing at an address, which may have a pattern.
std::vector<Requirement> file_requirements(const Objects& catalog, const Address& address, bool writes);
// The same, but none unless it is in one volume.
std::vector<Requirement> volume_requirements(const Address& address, bool writes);
// For a table or volume with its LOCATION there.
Requirement external_requirement(const Objects& catalog, const Object& object, const Address& address);
Need need_of(const Requirement& wanted);

// By itself, with no regard to the way there.
bool holds(const Objects& catalog, const Actor& actor, const Requirement& wanted);
bool is_allowed(const Objects& catalog, const Actor& actor, const Requirement& wanted);
bool is_visible(const Objects& catalog, const Actor& actor, const Object& object);
// "does not have SELECT on Table 'a.b.c'."
std::string lack_of(const Requirement& wanted);

}  // namespace rowcall::sql
