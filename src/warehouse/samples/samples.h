#pragma once

#include <mutex>
#include <set>
#include <stop_token>

#include "sql/plan/plan.h"
#include "warehouse/duckdb/registry.h"

namespace rowcall::warehouse {

// The tables of samples.wanderbricks in one opening of the database. Each is filled when it is first read.
class Samples {
 public:
  static std::vector<sql::Object> tables();

  bool are_missing(const sql::Uses& uses);
  // One thread at a time may call it.
  void make(Database& database, Registry& registry, const sql::Uses& uses, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::set<std::string> made_;
};

}  // namespace rowcall::warehouse
