#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "warehouse/duckdb/database.h"
#include "warehouse/row_source.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

RowSource source_of(const ProvidedTable& table);
RowSource source_of(std::vector<sql::Field> columns, std::vector<Row> rows);

// What the table function provided(number, run_id) reads. `run_id` may be NULL. Numbers are given out from 0.
class ProvidedSources {
 public:
  // Keeps a source available for as long as it lives.
  class Offer {
   public:
    Offer(ProvidedSources& sources, RowSource source) : sources_(sources), number_(sources.add(std::move(source))) {}
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
    ~Offer();

    // What DuckDB takes after FROM.
    std::string storage() const { return "provided(" + std::to_string(number_) + ", NULL)"; }

   private:
    ProvidedSources& sources_;
    std::int64_t number_;
  };

  std::int64_t add(RowSource source);
  std::shared_ptr<const RowSource> at(std::int64_t number);
  void register_in(Database& database);

 private:
  std::mutex mutex_;
  std::map<std::int64_t, std::shared_ptr<const RowSource>> sources_;
  std::int64_t next_number_ = 0;
};

}  // namespace rowcall::warehouse
