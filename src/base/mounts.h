#pragma once

#include <string>

#include "base/address.h"
#include "base/error.h"
#include "base/location_settings.h"
#include "base/text.h"

namespace rowcall {

// The cloud addresses that are mounted in DBFS. Only the home's owner changes them. Methods throw Error.
class Mounts {
 public:
  // A folder in which nothing can be read or made.
  static constexpr std::string_view nowhere = "/dev/null/unmapped";

  explicit Mounts(const LocationSettings& settings) : file_(settings.mounts_file), dbfs_(settings.dbfs_folder) {}

  // Each source by its mount point, such as /mnt/raw.
  TextMap all() const { return stored("/mnt/"); }
  // The catalog's, by path. They are kept here too, so that a path can be followed without opening the warehouse.
  TextMap external_volumes() const { return stored("/Volumes/"); }
  void set_external_volumes(const TextMap& volumes) const;
  // Whether it is mounted. Throws if it can be no mount point.
  bool has(const Address& point) const;
  // Both can be repeated after a crash. Without `replace`, another source at that point is an error.
  void put(const Address& point, const Address& source, bool replace) const;
  void remove(const Address& point) const;

  static Error already_mounted(const Address& point);
  static Error not_mounted(const Address& point);

 private:
  TextMap stored(std::string_view prefix = "") const;

  fs::path file_;
  fs::path dbfs_;
};

}  // namespace rowcall
