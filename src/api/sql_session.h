#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "api/results/result.h"
#include "service/service.h"

namespace rowcall::api {

struct StatementRequest {
  std::string preamble;  // Selects the catalog and schema.
  warehouse::Script script;
  ResultForm form;
  std::int64_t timeout_seconds = 0;  // If it is 0, the session's STATEMENT_TIMEOUT holds.
};

struct StatementStatus {
  bool has_ended = false;
  std::optional<Problem> error;
  std::shared_ptr<const Result> result;  // Null after an error, and once it has been closed or pushed out.
  std::optional<std::int64_t> changed_rows;
};

// What one of a driver's connections keeps between statements. Safe to use from many threads.
class SqlSession {
 public:
  // A null cluster stands for the embedded warehouse.
  SqlSession(service::Service& service, service::Cluster cluster, PrincipalId principal,
             warehouse::SessionOptions options);

  // Throws UsageError for a setting or a name that the warehouse refuses.
  void set_up(const std::string& catalog, const std::string& schema, const TextMap& settings,
              const std::stop_token& stop);
  // Statements run one at a time, in the order of their tickets. `run` leaves the queue by itself, and never throws.
  std::int64_t join_queue();
  void leave_queue(std::int64_t ticket);
  StatementStatus run(std::int64_t ticket, const StatementRequest& request, const std::stop_token& stop);
  // The catalog and schema in which `set_up` left it.
  const std::vector<std::string>& first_schema() const { return first_schema_; }

  const service::Cluster cluster;
  const PrincipalId principal;

 private:
  warehouse::Session& connection();
  StatementStatus run_in_time(const StatementRequest& request, const std::stop_token& stop);
  StatementStatus fetch(const StatementRequest& request, const std::stop_token& stop);

  service::Service& service_;
  std::mutex mutex_;
  std::condition_variable_any moved_;
  std::set<std::int64_t> queue_;
  std::int64_t tickets_ = 0;
  std::shared_ptr<sql::SessionState> state_ = std::make_shared<sql::SessionState>();
  warehouse::SessionOptions options_;
  std::unique_ptr<warehouse::Session> connection_;
  std::vector<std::string> first_schema_;
};

// The error's SQLSTATE, and its text as Databricks words it: "[CLASS] message SQLSTATE: 42P01 (place)".
std::string sql_state_of(const Problem& problem);
std::string statement_error_text(const Problem& problem);

}  // namespace rowcall::api
