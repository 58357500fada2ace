#pragma once

#include <map>
#include <stop_token>

#include "sql/caches.h"
#include "sql/file_request.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// Plans one statement, as often as need be, and lists and examines each of its files only once.
class Planner final : sql::CatalogReader {
 public:
  Planner(Storage& storage, const Storage::Lease& lease, const SessionOptions& options, sql::Caches& caches,
          std::stop_token stop = {})
      : storage_(storage), lease_(lease), options_(options), caches_(caches), stop_(std::move(stop)) {}

  Planned plan(const sql::Statement& statement, const sql::SessionState& session, const sql::Arguments& arguments = {});

 private:
  struct Files {
    sql::FoundFiles found;
    std::optional<Problem> failure;
  };

  sql::ObjectPtr find(const sql::Path& path) const override;
  std::vector<sql::ObjectPtr> descendants(const sql::Path& path) const override {
    return lease_->catalog.descendants(path);
  }
  std::string new_storage() override { return lease_->catalog.new_storage(); }
  sql::ObjectPtr table_of(sql::Path path, const std::vector<sql::Field>& columns, std::vector<Row> rows) override;
  const sql::FoundFiles& files(const sql::FileRequest& request) override;
  sql::Caches* caches() override { return &caches_; }
  sql::HistoryReader* history() override { return &lease_->history; }
  Files read(const sql::FileRequest& request);

  Storage& storage_;
  const Storage::Lease& lease_;
  const SessionOptions& options_;
  sql::Caches& caches_;
  const std::stop_token stop_;
  std::map<sql::FileRequest, Files> files_;
};

}  // namespace rowcall::warehouse
