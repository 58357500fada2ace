#include "bundle/folder_mapping.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/address.h"
#include "base/text.h"
#include "bundle/paths.h"
#include "bundle/rowcall_file.h"
#include "bundle/store_settings.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using Folders = FolderMapping::Folders;
using model::Fields;
using model::Node;

Folders read_volumes(Node* settings, const fs::path& folder, Fields& fields) {
  Folders volumes;
  for (const Node& entry : fields.members(settings)) {
    const std::vector<std::string> parts = split(entry.key, '.');
    if (parts.size() != 3 || std::ranges::count(parts, "") > 0 || entry.key.find('/') != std::string::npos) {
      fields.report().error(entry.name_spot(), "INVALID_VALUE",
                            fmt::format("'{}' is not of the form catalog.schema.volume", entry.key));
    } else if (entry.kind != Node::Kind::text || entry.text.empty()) {
      fields.report().error(entry.name_spot(), "INVALID_VALUE",
                            fmt::format("the volume '{}' needs the path of a folder", entry.key));
    } else {
      volumes[to_lower(entry.key)] = tidy(folder / entry.text);
    }
  }
  return volumes;
}

// Throws Error, with no place. The messages quote no address, since those of this file are concealed.
std::string key_of_location(const Node& entry) {
  const auto invalid = [](const char* message, const char* hint = "") {
    return Error("INVALID_VALUE", message, {}, hint);
  };
  if (!entry.key.starts_with('/') && entry.key.find(":/") == std::string::npos)
    throw invalid("a location's prefix is an address in cloud storage or in DBFS", "it begins with s3:, say, or /mnt");
  const Address prefix = Address::parse(entry.key);
  if (prefix.is_in_dbfs_folder("Volumes")) throw invalid("a volume is no location", "map it under 'volumes'");
  if (prefix.is_in_dbfs_folder("dbfs"))
    throw invalid("a location's prefix does not begin with /dbfs", "leave that out; Python still finds it there");
  if (has_wildcards(prefix.path.native())) throw invalid("a location's prefix cannot be a pattern");
  if (entry.is_map()) return prefix.key();
  if (entry.text.find(":/") != std::string::npos)
    throw invalid("a location needs the path of a folder", "to reach a real store, write {store: ADDRESS}");
  if (entry.kind != Node::Kind::text || entry.text.empty()) throw invalid("a location needs the path of a folder");
  return prefix.key();
}

// Leaves the prefixes that are mapped already as they are.
void add_unmapped(FolderMapping& mapping, FolderMapping more) {
  std::erase_if(more.stores, [&](const auto& store) { return mapping.prefixes.contains(store.first); });
  mapping.volumes.merge(more.volumes);
  mapping.prefixes.merge(more.prefixes);
  mapping.stores.merge(more.stores);
}

FolderMapping read_locations(Node* settings, const fs::path& folder, Fields& fields) {
  FolderMapping mapping;
  for (Node& entry : fields.members(settings)) {
    try {
      const std::string key = key_of_location(entry);
      const fs::path mapped = entry.is_map() ? fs::path() : tidy(folder / entry.text);
      const bool is_new_store =
          entry.is_map() && mapping.stores.emplace(key, read_store_settings(entry, fields)).second;
      if (mapping.prefixes.emplace(key, mapped).first->second == mapped && is_new_store == entry.is_map()) continue;
      throw Error("INVALID_VALUE", "an earlier line maps this prefix to another folder", {},
                  "one line covers every scheme of a store, such as s3 and s3a");
    } catch (const Error& error) {
      // Without its line, which might hold a key to the store.
      const Problem& problem = error.problem();
      fields.report().add({problem.code, problem.message, entry.name_spot().place(), problem.hint});
    }
  }
  return mapping;
}

FolderMapping read_file(const Project& project) {
  FolderMapping mapping;
  const std::optional<Problem> error = read_rowcall_file(
      project.folder, [&](Node& root, model::Report& report) { mapping = read_folder_mapping(root, project, report); });
  if (error) throw Error(*error);
  return mapping;
}

}  // namespace

FolderMapping read_folder_mapping(Node& root, const Project& project, model::Report& report) {
  Fields fields(report);
  FolderMapping mapping{read_volumes(root.find("volumes"), project.folder, fields)};
  if (Node* targets = root.find("targets"); targets != nullptr && targets->is_map()) {
    for (Node& target : targets->children) {
      FolderMapping own = read_locations(target.find("locations"), project.folder, fields);
      if (target.key == project.target) add_unmapped(mapping, std::move(own));
    }
  }
  add_unmapped(mapping, read_locations(root.find("locations"), project.folder, fields));
  return mapping;
}

FolderMapping folder_mapping_of(const Project& project, const fs::path& home) {
  FolderMapping mapping = read_file({home / project.folder, project.target});
  if (project.folder.empty()) return mapping;
  add_unmapped(mapping, read_file({home, project.target}));
  return mapping;
}

}  // namespace rowcall::bundle
