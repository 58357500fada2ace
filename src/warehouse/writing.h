#pragma once

#include "warehouse/planned_query.h"

namespace rowcall::warehouse {

// Gives the write its figures.
void run_steps(const std::vector<Runnable>& steps, Write& write, Connection& connection, const std::stop_token& stop);

// Runs and commits the steps of a plan, under locks that the caller holds.
struct Writing {
  Storage& storage;
  const Storage::Lease& lease;
  const Planned& planned;
  Write write;
  // Gives the receipt to commit with them, if there is one. `draft` names a commit to a Delta folder.
  std::function<std::optional<Row>(const std::vector<std::int64_t>& figures, const std::string& draft)> issue_receipt;

  // Gives false if another engine has written its Delta folder meanwhile.
  bool commit_alone(const std::stop_token& stop);
  // Gives false if it must run alone after all.
  bool commit_in_group(const sql::Arguments& arguments, const std::stop_token& stop);
  std::int64_t most_rows() const;
};

}  // namespace rowcall::warehouse
