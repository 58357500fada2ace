#pragma once

#include <map>
#include <string>

#include "base/table.h"
#include "service/storage/records.h"

namespace rowcall::service {

// A loop's iterations as a table to take away. The rows' own columns are text. They come last, since a later row may
// bring more of them, which the earlier ones then lack.
class IterationExport {
 public:
  void add(const IterationRecord& iteration);

  Table table{{{"index", "BIGINT"},
               {"state", "STRING"},
               {"start_time", "TIMESTAMP"},
               {"duration_ms", "BIGINT"},
               {"attempts", "INT"},
               {"error", "STRING"}}};

 private:
  std::size_t position_of(const std::string& name);

  std::map<std::string, std::size_t> positions_;
};

}  // namespace rowcall::service
