#pragma once

#include <map>
#include <memory>

#include "bundle/documents.h"
#include "model/cluster.h"

namespace rowcall::bundle {

// What rowcall.yml says under `warehouses` and `targets`.
struct WarehouseSettings {
  using Cluster = std::shared_ptr<const model::Cluster>;  // Null for the embedded warehouse.

  std::map<std::string, Cluster, std::less<>> clusters;
  TextMap aliases;  // The warehouse that each further name stands for.
  TextMap of_target;

  bool has(std::string_view name) const;
  // Throws UsageError if there is none.
  Cluster named(std::string_view name) const;
};

// From the root of the rowcall.yml in the folder. Its problems quote no line, which might hold a token.
WarehouseSettings read_warehouse_settings(model::Node& root, const fs::path& folder, model::Report& report);
// Of the rowcall.yml in the folder, which may be empty or relative to the home, and then of the home's.
// Throws UsageError if one is wrong about a warehouse.
WarehouseSettings warehouse_settings_of(const fs::path& folder, const fs::path& home);

}  // namespace rowcall::bundle
