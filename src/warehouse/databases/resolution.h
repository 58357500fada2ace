#pragma once

#include "base/location_settings.h"
#include "sql/catalog.h"
#include "warehouse/databases/source.h"

namespace rowcall::warehouse {

// What a job's code and rowcall.yml together make of a database's address.
struct Resolution {
  Source source;
  std::string format;
  sql::Path stand_in;  // If it is given, nothing else of `source` counts.
};

struct Surroundings {
  const LocationSettings& settings;
  Project project;
  bool reaches_local_files = false;
};

// `remote` already holds its connection's options. This reads secrets and contacts nothing. Throws Error.
Resolution resolve(const sql::Remote& remote, const Surroundings& surroundings, bool writes = false);

}  // namespace rowcall::warehouse
