#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/files.h"

// What `rowcall init` writes.
namespace rowcall::bundle {

using NewFiles = std::vector<std::pair<std::string, std::string>>;  // Each has its path in the bundle, and its text.

// The folder's, or else a stock one.
std::string new_bundle_name(const fs::path& folder);
NewFiles starter_bundle(const std::string& name);

struct CopiedTable {
  std::string source;  // As the option dbtable takes it.
  std::string name;
  std::vector<std::string> key;
  std::string watermark;  // Empty to copy it whole each time.
  std::string problem;    // Why it cannot be copied, if so.
};
struct CopiedDatabase {
  std::string url;  // With no login.
  std::string user;
  bool has_password = false;  // As the secret `password`, in the scope that has the schema's name.
  std::string schema;         // For the copies.
  std::vector<CopiedTable> tables;
};
NewFiles database_bundle(const std::string& name, const CopiedDatabase& database);

// Throws UsageError if any is there already.
void check_is_free(const fs::path& folder, const NewFiles& files);
std::vector<fs::path> write_bundle(const fs::path& folder, const NewFiles& files);

}  // namespace rowcall::bundle
