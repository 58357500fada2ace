#pragma once

#include <stop_token>

#include "base/json.h"
#include "service/storage/readers.h"
#include "warehouse/warehouse.h"

namespace rowcall::service {

struct UndoRequest {
  Id run_id = 0;
  std::optional<std::string> task_key;
  std::optional<Index> iteration;
};

// Takes back the rows that a run, with its child runs, wrote to managed tables.
class Undo {
 public:
  struct TableChange {
    std::string table;
    std::int64_t writes = 0;
    std::optional<std::int64_t> rows_to_remove, rows_to_restore;
    std::optional<std::string> obstacle;
  };

  // Throws UsageError for what the run does not have, and while it has not ended.
  Undo(const Reading& reading, const UndoRequest& request);

  std::vector<TableChange> preview(warehouse::Warehouse& warehouse, const std::stop_token& stop) const;
  // All tables or none. Throws Error.
  void carry_out(warehouse::Warehouse& warehouse, const std::stop_token& stop) const;

  Json json(const std::vector<TableChange>& tables, bool is_dry_run) const;

 private:
  Id run_id_;
  std::string statement_;
};

}  // namespace rowcall::service
