// The part of sql/grants.h that says what an address needs.
#include <algorithm>

#include "base/text.h"
#include "sql/grants.h"

namespace rowcall::sql {
namespace {

constexpr const char* pattern_signs = "*?[{\\";

Requirement for_admins(const char* what) { return {Need::admin, {what}}; }

// Up to the first name that has a pattern.
std::string fixed_key(const Address& address) {
  const std::string key = address.key();
  return key.substr(0, key.rfind('/', key.find_first_of(pattern_signs)) + 1);
}

// Empty unless the object is somewhere in DBFS or cloud storage.
std::string key_of(const Object& object) {
  return object.location.empty() || object.location.starts_with("file:") ? "" : Address::parse(object.location).key();
}

std::optional<Path> location_around(const Objects& catalog, const std::string& key) {
  for (const ObjectPtr& each : catalog.descendants(security_path({locations_folder}))) {
    if (key.starts_with(key_of(*each))) return public_path(*each);
  }
  return std::nullopt;
}

std::vector<ObjectPtr> overlapping(const Objects& catalog, const std::string& key, const Path& under = {}) {
  std::vector<ObjectPtr> found = catalog.descendants(under);
  std::erase_if(found, [&](const ObjectPtr& each) {
    const std::string its = key_of(*each);
    return its.empty() || (!its.starts_with(key) && !key.starts_with(its));
  });
  return found;
}

void add_use(std::vector<Requirement>& wanted, const Path& securable, bool writes) {
  const bool is_table = securable.size() == 3;
  std::ranges::move(way_to(securable), std::back_inserter(wanted));
  wanted.push_back({is_table ? "SELECT" : "READ VOLUME", securable});
  if (writes) wanted.push_back({is_table ? "MODIFY" : "WRITE VOLUME", securable});
}

}  // namespace

std::vector<Requirement> volume_requirements(const Address& address, bool writes) {
  const std::vector<std::string> names = split(address.path.native(), '/');
  const auto is_pattern = [](const std::string& name) {
    return name.find_first_of(pattern_signs) != std::string::npos;
  };
  std::vector<Requirement> wanted;
  if (address.is_in_dbfs_folder("Volumes") && names.size() >= 4 &&
      std::none_of(names.begin(), names.begin() + 4, is_pattern))
    add_use(wanted, {to_lower(names[1]), to_lower(names[2]), namespace_of(ObjectKind::volume), to_lower(names[3])},
            writes);
  return wanted;
}

// The files of a table or volume are under its own grants, by whatever path they are named.
std::vector<Requirement> file_requirements(const Objects& catalog, const Address& address, bool writes) {
  std::vector<Requirement> wanted = volume_requirements(address, writes);
  if (!wanted.empty()) {
    // An administrator's jobs may use the folder of one that was never created, and a schema's grants would cover it.
    if (!catalog.find(wanted.back().securable)) wanted.push_back(for_admins("use a volume that has not been created"));
    return wanted;
  }
  if (address.is_in_dbfs_folder("Volumes")) return {for_admins("name files that are not all in one volume")};
  const std::string key = fixed_key(address);
  bool is_inside = false;
  for (const ObjectPtr& each : overlapping(catalog, key)) {
    add_use(wanted, each->path, writes);
    if (security_of(catalog, each->path).has_policies())
      wanted.push_back(for_admins("reach the files of a table that has a row filter or mask"));
    is_inside |= key.starts_with(key_of(*each));
  }
  if (is_inside) return wanted;
  for (const ObjectPtr& location : overlapping(catalog, key, security_path({locations_folder}))) {
    if (writes) wanted.insert(wanted.begin(), {"WRITE FILES", public_path(*location)});
    wanted.insert(wanted.begin(), {"READ FILES", public_path(*location)});
  }
  if (!location_around(catalog, key)) wanted.insert(wanted.begin(), {writes ? "MODIFY" : "SELECT", any_file_path});
  return wanted;
}

// Its grants would go on giving what its maker could reach then.
Requirement external_requirement(const Objects& catalog, const Object& object, const Address& address) {
  const std::optional<Path> location = location_around(catalog, address.key());
  if (!location) return for_admins("give a LOCATION that is in no external location");
  if (!overlapping(catalog, address.key()).empty()) return for_admins("give a LOCATION that overlaps another");
  return {object.kind == ObjectKind::volume ? "CREATE EXTERNAL VOLUME" : "CREATE EXTERNAL TABLE", *location};
}

}  // namespace rowcall::sql
