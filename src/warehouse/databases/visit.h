#pragma once

#include "warehouse/databases/cursor.h"

namespace rowcall::warehouse {

// One statement's use of other databases.
//
// A scan runs on a thread of DuckDB's, where waiting for a connection could wait for ever on a scan that needs that
// thread. So a statement takes one seat at each of its servers before it starts, always in the same order, and its
// scans take more only if they are free.
class Visit {
 public:
  using Open = std::function<std::shared_ptr<Cursor>(std::unique_ptr<Link>)>;

  Visit(Pools& pools, std::stop_token stop) : pools_(pools), stop_(std::move(stop)) {}

  // Outside a scan, and while the statement holds no seat.
  std::unique_ptr<Link> link(const Source& source);
  void expect(const Source& source);
  void take_seats();
  void leave_seats();

  // With no seat free, it has the statement's other query read to its end; or if it `may_give_up`, it gives null.
  std::shared_ptr<Cursor> open(const Source& source, bool may_give_up, const Open& open_cursor);

 private:
  struct Place {
    Source source;
    Pools::Seat seat;
    std::weak_ptr<Cursor> sitter;
  };

  Pools& pools_;
  const std::stop_token stop_;
  std::mutex mutex_;
  std::map<std::string, Place> places_;  // By server.
};

}  // namespace rowcall::warehouse
