#pragma once

#include "sql/remote_request.h"
#include "warehouse/databases/resolution.h"
#include "warehouse/databases/visit.h"

namespace rowcall::warehouse {

// Answers what the planning of one statement asks of other databases.
class Remotes {
 public:
  Remotes(Pools& pools, Surroundings surroundings, bool is_read_only, const std::stop_token& stop)
      : surroundings_(std::move(surroundings)),
        is_read_only_(is_read_only),
        visit_(std::make_shared<Visit>(pools, stop)) {}
  Remotes(const Remotes&) = delete;
  Remotes& operator=(const Remotes&) = delete;
  ~Remotes() { visit_->leave_seats(); }

  // Null until `fetch` has had the request. Throws the Error that that met.
  const sql::FoundRemote* find(const sql::RemoteRequest& request) const;
  // It may wait for the network, so no lock on the catalog is held. `complete` has the connection's options too.
  void fetch(const sql::RemoteRequest& request, const sql::Remote& complete);

  Source target(const sql::Remote& complete) const { return resolve(complete, surroundings_, true).source; }
  Visit& visit() { return *visit_; }

 private:
  sql::FoundRemote answer(sql::RemoteRequest::Want want, const sql::Remote& remote);

  const Surroundings surroundings_;
  const bool is_read_only_;
  const std::shared_ptr<Visit> visit_;
  std::map<sql::RemoteRequest, std::variant<sql::FoundRemote, Problem>> answers_;
};

}  // namespace rowcall::warehouse
