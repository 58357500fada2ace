#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/address.h"
#include "base/files.h"
#include "base/text.h"

namespace rowcall {

// Whose rowcall.yml applies, besides the home's.
struct Project {
  fs::path folder;  // It may be empty, or relative to the home.
  std::string target;
};

// A prefix in S3 or Azure, and how to reach it.
struct StoreSettings {
  Address address;
  bool is_writable = false;
  std::string credentials;  // Empty, machine, azure_cli or anonymous.
  TextMap options;
  std::map<std::string, std::pair<std::string, std::string>> secrets;  // The scope and key of the other options.
};

// What rowcall.yml says of a database's host, or of a connection.
struct DatabaseSettings {
  std::string catalog;  // A local one, which stands in for the database.
  // In the place of the job's own.
  std::string host;  // Perhaps with a port.
  TextMap options;
  std::optional<std::pair<std::string, std::string>> password;  // A secret's scope and key.

  std::optional<int> connections_max;
  // Of the entries that fit a database, that of the highest rank counts: one with a stand-in, and the home's first.
  int rank = 0;
};
// By a connection's name, a host, or host:port, in lower case.
using DatabaseMapping = std::map<std::string, DatabaseSettings>;

using SecretReader = std::function<std::string(const std::string& scope, const std::string& key)>;

// The user's folders that stand for storage.
struct FolderMapping {
  using Folders = std::map<std::string, fs::path>;

  Folders volumes;                              // By catalog.schema.volume, in lower case.
  Folders prefixes;                             // By Address::key.
  std::map<std::string, StoreSettings> stores;  // For those of the prefixes that have no folder.
};

// Where a home's files and its jobs' databases are. See base/locations.h.
struct LocationSettings {
  fs::path volumes_folder;
  fs::path dbfs_folder;
  fs::path mounts_file;
  // Called by each statement that uses files. May throw Error.
  std::function<FolderMapping(const Project&)> mapping;
  SecretReader secrets;
  std::function<DatabaseMapping(const Project&)> databases;  // Like `mapping`.

  // With nothing mapped.
  static LocationSettings in(const fs::path& home) { return {home / "volumes", home / "dbfs", home / "mounts.json"}; }
};

}  // namespace rowcall
