#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "base/files.h"

namespace rowcall::service {

// The folder that holds all of Rowcall's state.
class Home {
 public:
  explicit Home(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& folder() const { return folder_; }
  fs::path store_file() const { return folder_ / "runs.sqlite"; }
  fs::path warehouse_folder() const { return folder_ / "warehouse"; }
  fs::path workspace_folder() const { return folder_ / "workspace"; }
  fs::path cache_folder() const { return folder_ / "cache"; }
  // Locked by the owner, and holding the path of its socket.
  fs::path owner_file() const { return folder_ / "owner"; }

  // Makes the folder, private to its user, unless it is there.
  void create() const;
  // Makes this process the owner for as long as the descriptor is open, or gives nothing if there is one.
  std::optional<Descriptor> try_to_own() const;
  bool has_owner() const;

 private:
  fs::path folder_;
};

}  // namespace rowcall::service
