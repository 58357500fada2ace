#pragma once

#include <stop_token>

#include "warehouse/storage.h"

namespace rowcall::warehouse {

// The query of a plan, ready to be run in one of these ways. It must not outlive its arguments.
class PlannedQuery {
 public:
  PlannedQuery(const Storage::Lease& lease, const sql::Plan& plan, const std::stop_token& stop)
      : lease_(lease), plan_(plan), stop_(stop) {}

  const std::vector<sql::Field>& columns() const { return plan_.columns; }

  void read(const Connection::RowTaker& take) const;
  Table read_table(RowLimit limit) const;
  void read_arrow(const ArrowSink& sink) const;
  std::unique_ptr<Draft> draft_files(const Volumes& volumes, const DraftNotes& notes) const;

  // Reading takes no locks. So this gives false if `work` fails because a table was replaced or dropped after the plan
  // was made, at that version of the directory.
  bool use(std::uint64_t version, const std::function<void(const PlannedQuery&)>& work) const;

 private:
  const Storage::Lease& lease_;
  const sql::Plan& plan_;
  const std::stop_token& stop_;
};

}  // namespace rowcall::warehouse
