#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/limits.h"
#include "service/service.h"

namespace rowcall::api {

inline constexpr std::size_t result_bytes_max = 25 * limits::mebibyte;

struct StatementRequest {
  std::string preamble;  // Selects the catalog and schema.
  warehouse::Script script;
  std::optional<std::size_t> row_limit;
  std::optional<std::size_t> byte_limit;
  std::shared_ptr<const model::Cluster> cluster;  // Null for the embedded warehouse.
  PrincipalId principal = 0;
};

// A result as the statement API gives it: each row an array of strings and nulls.
struct StatementResult {
  struct Chunk {
    std::int64_t row_offset = 0;
    std::int64_t row_count = 0;
    std::string rows;  // A JSON array.
  };

  std::vector<Column> columns;
  std::vector<Chunk> chunks;
  std::int64_t rows = 0;
  std::size_t bytes = 0;
  bool is_cut = false;
};

struct StatementStatus {
  bool has_ended = false;
  std::optional<Problem> error;
  std::shared_ptr<const StatementResult> result;  // Null after an error, and once newer results have pushed it out.
};

// Statements that run in the background, each in a session of its own. They last no longer than the process.
class Statements {
 public:
  explicit Statements(service::Service& service) : service_(service) {}
  ~Statements();

  // Gives its id. Throws Refusal if too many are running.
  std::string start(StatementRequest request);
  // These throw Refusal for an unknown id, and for a statement that another principal started.
  StatementStatus wait(PrincipalId asker, const std::string& id, Millis timeout_ms);
  void cancel(PrincipalId asker, const std::string& id);
  // Cancels all, and takes no more.
  void close();

 private:
  struct Entry {
    StatementStatus status;
    std::stop_source stop;
    PrincipalId starter = 0;
  };

  Entry& existing(PrincipalId asker, const std::string& id);
  void finish(const std::string& id, StatementStatus status);

  service::Service& service_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, Entry> entries_;
  std::deque<std::string> ended_ids_;  // Oldest first.
  std::map<std::string, std::jthread> threads_;
  std::size_t kept_bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace rowcall::api
