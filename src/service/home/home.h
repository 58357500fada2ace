#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/location_settings.h"

namespace rowcall::service {

// The folder that holds all of Rowcall's state.
class Home {
 public:
  explicit Home(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& folder() const { return folder_; }
  fs::path store_file() const { return folder_ / "runs.sqlite"; }
  fs::path warehouse_folder() const { return folder_ / "warehouse"; }
  fs::path workspace_folder() const { return folder_ / "workspace"; }
  fs::path volumes_folder() const { return LocationSettings::in(folder_).volumes_folder; }
  fs::path dbfs_folder() const { return LocationSettings::in(folder_).dbfs_folder; }
  fs::path mounts_file() const { return LocationSettings::in(folder_).mounts_file; }
  fs::path secrets_folder() const { return folder_ / "secrets"; }
  fs::path deployments_folder() const { return folder_ / "deployments"; }
  fs::path settings_file() const { return folder_ / "rowcall.yml"; }
  fs::path key_file() const { return folder_ / "key"; }
  fs::path cache_folder() const { return folder_ / "cache"; }
  LocationSettings locations() const;

  // Makes the folder, private to its user, unless it is there.
  void create() const;
  // Makes this process the owner for as long as the descriptor is open, or gives nothing if there is one.
  std::optional<Descriptor> try_to_own() const;
  bool has_owner() const;
  // The path of the socket on which the owner, or else the last one, listens.
  std::string owner_address() const;
  void publish_owner_address(const Descriptor& lock, std::string address) const;

 private:
  fs::path owner_file() const { return folder_ / "owner"; }

  fs::path folder_;
};

}  // namespace rowcall::service
