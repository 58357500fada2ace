#include "base/locations.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/mounts.h"
#include "base/object_store.h"
#include "base/team.h"
#include "base/text.h"

namespace rowcall {
namespace {

constexpr std::string_view dbfs_key = "dbfs:/";
constexpr std::string_view file_scheme = "file:";

// The entry with the longest key that is a prefix of this one.
template <typename Map>
auto longest_prefix(const Map& by_key, std::string key) {
  while (!key.empty() && !by_key.contains(key)) {
    key.pop_back();
    key.erase(key.rfind('/') + 1);
  }
  return by_key.find(key);
}

// The entries whose keys are longer, and begin with this one.
template <typename Map>
auto entries_below(const Map& by_key, const std::string& key) {
  std::vector<const typename Map::value_type*> found;
  for (auto each = by_key.upper_bound(key); each != by_key.end() && each->first.starts_with(key); ++each)
    found.push_back(&*each);
  return found;
}

fs::path rest_of(const std::string& key, std::string_view prefix) {
  return key.size() == prefix.size() ? "" : key.substr(prefix.size(), key.size() - prefix.size() - 1);
}

fs::path joined(const fs::path& path, const fs::path& rest) { return rest.empty() ? path : path / rest; }

std::string key_of(const Location& place) {
  return place.path.empty() ? place.key : place.key + place.path.native() + '/';
}

void check_folder(const fs::path& folder, const std::string& mapped) {
  if (std::error_code ignored; fs::is_directory(folder, ignored)) return;
  throw UsageError("PATH_NOT_FOUND",
                   fmt::format("rowcall.yml maps {} to '{}', which is not a folder", mapped, folder.string()));
}

void make_mapped_folder(const fs::path& folder) {
  if (std::error_code ignored; !folder.has_relative_path() || fs::exists(folder, ignored)) return;
  make_mapped_folder(folder.parent_path());
  ConfinedFolder(folder, folder).make_folders({});
}

Location locate_local(const fs::path& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical("/" / path, failure);
  if (failure) throw Error("IO_ERROR", fmt::format("Cannot reach '/{}': {}.", path.string(), failure.message()));
  // The folders above may be ones that can be passed through, and not listed.
  fs::path root = real.parent_path();
  while (!fs::is_directory(root, failure) && root.has_relative_path()) root = root.parent_path();
  return {{root, root}, real == root ? fs::path() : real.lexically_relative(root), "", true};
}

std::ptrdiff_t count_existing(fs::path folder, const fs::path& path) {
  std::error_code absent;
  std::ptrdiff_t count = 0;
  for (auto name = path.begin(); name != path.end() && fs::exists(folder /= *name, absent); ++name) ++count;
  return count;
}

// Databricks has such a path in DBFS, while DataFrames take it for a local one. So that all find the same files, it
// is wherever they are.
bool is_local_by_its_files(const fs::path& path, const fs::path& dbfs_folder, Locations::NewPaths new_paths) {
  const auto is_pattern = [](const fs::path& name) { return name.native().find_first_of("*?[{") != std::string::npos; };
  const std::ptrdiff_t names = std::distance(path.begin(), std::find_if(path.begin(), path.end(), is_pattern));
  const std::ptrdiff_t in_dbfs = count_existing(dbfs_folder, path);
  const std::ptrdiff_t local = count_existing("/", path);
  // A top folder such as /tmp says nothing, since both have one.
  const bool exists_locally = names > 1 && local >= names;
  if (exists_locally && in_dbfs >= names) {
    throw Error(
        "UNSUPPORTED_FEATURE",
        fmt::format("Rowcall cannot tell which /{} is meant: both DBFS and this machine have it", path.string()), {},
        "begin the path with dbfs: or file:, or remove one of the two");
  }
  return exists_locally || (new_paths == Locations::NewPaths::local && local >= in_dbfs);
}

}  // namespace

std::string Location::url() const {
  const std::string address = shown();
  return (is_local ? "file:" : key.empty() ? "dbfs:" : "") + address;
}

Locations::Locations(LocationSettings settings, const Project& project, Guard guard)
    : settings_(std::move(settings)),
      project_(project),
      guard_(std::move(guard)),
      mapping_(settings_.mapping ? settings_.mapping(project) : FolderMapping{}) {
  for (const auto& [key, folder] : mapping_.prefixes) routes_[key] = route_at(key);
  const Mounts mounts(settings_);
  for (const auto& [point, source] : mounts.all()) add_mount(Address::parse(point).key(), Address::parse(source));
  for (const auto& [path, written] : mounts.external_volumes()) {
    const Address source = Address::parse(written);
    const auto mapped = longest_prefix(mapping_.prefixes, source.key());
    external_volumes_[path] = mapped == mapping_.prefixes.end()
                                  ? Route{.unmapped = source}
                                  : route_at(mapped->first, rest_of(source.key(), mapped->first));
  }
}

Locations::Route Locations::route_at(const std::string& prefix, fs::path inside) const {
  const auto store = mapping_.stores.find(prefix);
  return {mapping_.prefixes.at(prefix), std::move(inside), std::nullopt,
          store == mapping_.stores.end() ? nullptr : &store->second};
}

// What rowcall.yml says of the mount point itself wins.
void Locations::add_mount(const std::string& key, const Address& source) {
  const FolderMapping::Folders& prefixes = mapping_.prefixes;
  if (prefixes.contains(key)) return;
  const std::string from = source.key();
  if (const auto mapped = longest_prefix(prefixes, from); mapped != prefixes.end()) {
    routes_[key] = route_at(mapped->first, rest_of(from, mapped->first));
  } else if (longest_prefix(prefixes, key) == prefixes.end()) {
    routes_[key] = {.unmapped = source};
  }
  for (const auto* inner : entries_below(prefixes, from))
    routes_.emplace(key + inner->first.substr(from.size()), route_at(inner->first));
}

Location Locations::locate(std::string_view written, Use use) const { return locate(Address::parse(written), use); }

Location Locations::locate(const Address& address, Use use) const {
  if (guard_.check) guard_.check(address, use);
  if (address.is_in_dbfs_folder("Volumes")) return locate_in_volume("/" + address.path.native(), use);
  const std::string key = address.key();
  const auto found = longest_prefix(routes_, key);
  if (found == routes_.end()) {
    if (!address.is_dbfs()) throw Error(unmapped(address));
    return {{settings_.dbfs_folder, dbfs_key}, address.path, std::string(dbfs_key)};
  }
  const auto& [prefix, route] = *found;
  const std::string shown = Address{address.scheme, address.store, Address::parse(prefix).path}.shown();
  return {folder_of(route, shown, use), rest_of(key, prefix), prefix};
}

ConfinedFolder Locations::folder_of(const Route& route, const std::string& shown, Use use) const {
  if (route.store != nullptr) {
    StoreSettings inner = *route.store;
    inner.address.path = joined(inner.address.path, route.inside);
    const auto store = std::make_shared<const ObjectStore>(std::move(inner), settings_.secrets, shown, project_);
    if (use == Use::write) store->check_writable();
    return {store, shown};
  }
  if (route.unmapped) {
    Problem problem = unmapped(*route.unmapped);
    problem.message += ", which is mounted at " + shown;
    throw Error(std::move(problem));
  }
  if (use == Use::write) make_mapped_folder(route.folder);
  check_folder(route.folder, shown);
  // A mount's own folder always exists, and no link may lead to it.
  if (!route.inside.empty()) ConfinedFolder(route.folder, route.folder).make_folders(route.inside);
  return {joined(route.folder, route.inside), shown};
}

Location Locations::locate_in_volume(std::string_view written, Use use) const {
  std::vector<std::string> names = split(ConfinedFolder::parse(written).native(), '/');
  if (names.size() < 4 || names[0] != "Volumes") {
    throw UsageError(
        "INVALID_PATH",
        fmt::format("'{}' is not of the form /Volumes/catalog/schema/volume", first_characters(written, 200)), {},
        "to reach a folder of this machine, map a volume to it in rowcall.yml");
  }
  const std::vector volume{to_lower(names[1]), to_lower(names[2]), to_lower(names[3])};
  names.erase(names.begin(), names.begin() + 4);
  const auto mapped = mapping_.volumes.find(join(volume, "."));
  if (mapped == mapping_.volumes.end()) {
    if (const auto external = external_volumes_.find("/Volumes/" + join(volume, "/"));
        external != external_volumes_.end())
      return {folder_of(external->second, external->first, use), join(names, "/")};
    names.insert(names.begin(), volume.begin(), volume.end());
    return {{settings_.volumes_folder, "/Volumes"}, join(names, "/")};
  }
  check_folder(mapped->second, "the volume " + mapped->first);
  return {{mapped->second, "/Volumes/" + join(volume, "/")}, join(names, "/")};
}

void Locations::make_folder(const Address& address) const {
  if (const auto route = longest_prefix(routes_, address.key());
      route != routes_.end() && route->second.store != nullptr)
    return;
  const Location place = locate(address, Use::write);
  place.folder.make_folders(place.path);
}

bool Locations::may_be_local(std::string_view written) {
  const bool has_scheme = written.starts_with(file_scheme);
  if (has_scheme) written.remove_prefix(file_scheme.size());
  if (!written.starts_with('/')) return false;
  const Address address = Address::parse(written);
  const auto is_in = [&](std::string_view name) { return address.is_in_dbfs_folder(name); };
  if (is_in("Volumes") || is_in("dbfs")) return false;
  return has_scheme || !(is_in("mnt") || is_in("FileStore") || is_in("databricks-datasets"));
}

Location Locations::locate_anywhere(std::string_view written, Use use, NewPaths new_paths) const {
  const bool is_file_url = written.starts_with("file:/");
  Address address = Address::parse(is_file_url ? written.substr(file_scheme.size()) : written);
  if (!guard_.reaches_local_files && is_file_url && may_be_local(written))
    throw only_for_admins("reach the server's own files");
  if (guard_.reaches_local_files && may_be_local(written) &&
      (is_file_url || (longest_prefix(routes_, address.key()) == routes_.end() &&
                       is_local_by_its_files(address.path, settings_.dbfs_folder, new_paths))))
    return locate_local(address.path);
  if (is_file_url && address.is_in_dbfs_folder("dbfs")) address.path = rest_of(address.key(), "dbfs:/dbfs/");
  return locate(address, use);
}

std::set<std::string> Locations::branches(const Location& place) const {
  if (place.key.empty()) return {};
  std::set<std::string> names;
  const std::string key = key_of(place);
  for (const auto* route : entries_below(routes_, key)) names.insert(*rest_of(route->first, key).begin());
  return names;
}

Location Locations::below(const Location& place, const fs::path& rest) const {
  Location inner{place.folder, joined(place.path, rest), place.key, place.is_local};
  if (place.key.empty()) return inner;
  const auto route = longest_prefix(routes_, key_of(inner));
  if (route == routes_.end() || route->first == place.key) return inner;
  return locate(inner.shown());
}

std::optional<ConfinedFolder::Entry> Locations::find(const Location& place) const {
  if (branches(place).empty()) return place.folder.find(place.path);
  return ConfinedFolder::Entry{place.path.filename(), true};
}

std::vector<ConfinedFolder::Entry> Locations::list(const Location& place) const {
  const std::set<std::string> names = branches(place);
  if (names.empty()) return place.folder.list(place.path);
  std::vector<ConfinedFolder::Entry> entries;
  if (const auto own = place.folder.find(place.path); own && own->is_folder) entries = place.folder.list(place.path);
  std::erase_if(entries, [&](const ConfinedFolder::Entry& entry) { return names.contains(entry.name); });
  for (const std::string& name : names) entries.push_back({name, true});
  std::ranges::sort(entries, {}, &ConfinedFolder::Entry::name);
  return entries;
}

bool Locations::maps(const Address& address) const {
  return longest_prefix(mapping_.prefixes, address.key()) != mapping_.prefixes.end();
}

bool Locations::maps_part_of(const Address& address) const {
  return maps(address) || !entries_below(mapping_.prefixes, address.key()).empty();
}

// A refusal, so that code cannot take it for a folder that is not there yet.
Problem Locations::unmapped(const Address& address) {
  return {"UNSUPPORTED_FEATURE",
          fmt::format("no folder stands for the cloud storage at {}", address.shown()),
          {},
          fmt::format(R"(add this under 'locations' in rowcall.yml: "{}://{}": data/{})", address.scheme, address.store,
                      address.store.substr(0, address.store.find('@')))};
}

std::vector<std::pair<fs::path, fs::path>> Locations::file_system() const {
  std::vector<std::pair<fs::path, fs::path>> paths;
  for (const auto& [name, folder] : mapping_.volumes)
    paths.emplace_back("/Volumes/" + join(split(name, '.'), "/"), folder);
  const auto folder_behind = [](const Route& route) {
    return route.unmapped || route.store != nullptr ? fs::path(Mounts::nowhere) : joined(route.folder, route.inside);
  };
  for (const auto& [path, route] : external_volumes_) paths.emplace_back(path, folder_behind(route));
  paths.emplace_back("/Volumes", settings_.volumes_folder);
  for (const auto& [key, route] : std::views::reverse(routes_)) {
    if (!key.starts_with(dbfs_key)) continue;
    paths.emplace_back(joined("/dbfs", rest_of(key, dbfs_key)), folder_behind(route));
  }
  paths.emplace_back("/dbfs", settings_.dbfs_folder);
  return paths;
}

}  // namespace rowcall
