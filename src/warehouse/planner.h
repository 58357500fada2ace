#pragma once

#include <list>
#include <map>
#include <stop_token>

#include "sql/caches.h"
#include "sql/file_request.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// Plans one statement, as often as need be, and keeps what its plans read beside the tables: files, and rows that were
// worked out while planning. It must outlive the running of the plan.
class Planner final : sql::Catalog {
 public:
  struct Planned {
    sql::Plan plan;
    std::uint64_t version;  // Of the directory.
  };

  Planner(Storage& storage, const Storage::Lease& lease, const SessionOptions& options, sql::Caches& caches,
          std::stop_token stop = {})
      : storage_(storage), lease_(lease), options_(options), caches_(caches), stop_(std::move(stop)) {}

  Planned plan(const sql::Statement& statement, const sql::SessionState& session);

 private:
  struct Files {
    sql::FoundFiles found;
    std::optional<Problem> failure;
  };

  sql::ObjectPtr find(const sql::Path& path) const override;
  std::vector<sql::ObjectPtr> descendants(const sql::Path& path) const override {
    return lease_->directory.descendants(path);
  }
  std::string new_storage() override { return lease_->directory.new_storage(); }
  std::string hold(std::vector<sql::Field> columns, std::vector<Row> rows) override;
  const sql::FoundFiles& files(const sql::FileRequest& request) override;
  sql::Caches* caches() override { return &caches_; }
  Files read(const sql::FileRequest& request);

  Storage& storage_;
  const Storage::Lease& lease_;
  const SessionOptions& options_;
  sql::Caches& caches_;
  const std::stop_token stop_;
  std::list<ProvidedSources::Offer> offers_;
  std::map<sql::FileRequest, Files> files_;
};

// A table with the source's columns.
sql::Object table_of(const RowSource& source, sql::Path path, std::string storage);

}  // namespace rowcall::warehouse
