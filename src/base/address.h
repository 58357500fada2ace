#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

namespace rowcall {

// A place in cloud storage or in DBFS, which has the volumes too.
struct Address {
  std::string scheme;  // In lower case.
  std::string store;   // The bucket or container@account, in lower case and without credentials. Empty for DBFS.
  fs::path path;       // Relative.

  // An absolute path with no scheme is in DBFS. Throws UsageError, which shows no credentials.
  static Address parse(std::string_view written);
  static bool is_cloud_scheme(std::string_view scheme);

  bool is_dbfs() const { return store.empty(); }
  bool is_in_dbfs_folder(std::string_view name) const { return is_dbfs() && !path.empty() && *path.begin() == name; }
  std::string shown() const;
  // The same for each scheme of one store, such as s3 and s3a. It ends with a slash, so a prefix is whole names.
  std::string key() const;
};

}  // namespace rowcall
