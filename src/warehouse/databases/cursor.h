#pragma once

#include <deque>

#include "warehouse/databases/pools.h"
#include "warehouse/duckdb/batch.h"

namespace rowcall::warehouse {

// A query whose rows are being read. Safe to use from many threads.
//
// Once it proves long, a thread reads a little ahead. Or the database would stand idle while DuckDB stores the rows.
class Cursor {
 public:
  // Turns a row as the client gave it into one of `fields`.
  using Finish = std::function<void(Row&)>;

  Cursor(std::unique_ptr<Link> link, const std::string& query, std::vector<RemoteColumn> columns,
         std::vector<sql::Field> fields, Finish finish);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  std::optional<Batch> next();
  // Holds the rest in memory, and so frees the connection.
  void read_all();

 private:
  // Adds a batch, or ends the link. The lock is let go meanwhile.
  void fetch(std::unique_lock<std::mutex>& lock);
  void read_ahead(const std::stop_token& closing);

  const std::vector<RemoteColumn> columns_;
  const std::vector<sql::Field> fields_;
  const Finish finish_;
  Row row_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::unique_ptr<Link> link_;
  bool is_fetching_ = false;
  std::deque<std::pair<Batch, std::size_t>> batches_;  // With their bytes.
  std::size_t bytes_ = 0;
  std::size_t fetched_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace rowcall::warehouse
