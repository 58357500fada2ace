#pragma once

#include "sql/delta_snapshot.h"
#include "sql/plan/plan.h"
#include "warehouse/delta/rows.h"

namespace rowcall::warehouse {

class FolderSnapshot final : public sql::DeltaSnapshot {
 public:
  // The log's two actions that define a table.
  struct Definition {
    Json metadata;
    Json protocol;
  };

  // For a commit that has no steps.
  struct Chosen {
    std::vector<LogFile> added, removed;
    std::vector<std::size_t> rewritten;  // By their place among the base's.
  };

  explicit FolderSnapshot(DeltaReading reading);

  const DeltaLog& log() const { return reading_.log; }
  // Null while there is no table.
  const DeltaVersionPtr& base() const { return base_; }
  const Chosen& chosen_files() const { return chosen_; }
  Definition definition_after(const sql::Commit& commit) const;
  // Of the base's files, those at these places, or else all.
  TableProviderPtr rows(const DeltaVersionPtr& version, DeltaSchema schema,
                        std::optional<std::vector<std::size_t>> chosen = {}) const;

  std::string url() const override { return log().folder().url(); }
  sql::Path lock() const override { return {"/", identity_}; }
  std::int64_t version() const override { return base_ ? base_->number : -1; }
  sql::Object table(std::int64_t version) const override;
  std::shared_ptr<const sql::Provider> rows_as(const sql::Object& table) const override;
  void check(const sql::Commit& commit) const override;
  Size size() const override;
  Protocol protocol() const override;
  std::optional<std::int64_t> transaction(const std::string& id, const std::string& application) override;

  // versions.cc
  std::vector<Change> changes_in(const std::string& id, std::int64_t first, std::int64_t last) override;
  Span span(const std::string& id) override;
  std::int64_t version_at(const std::string& id, std::int64_t time) override;
  sql::ObjectPtr history(std::int64_t most) const override;
  std::optional<std::int64_t> last_load() const override;
  sql::ObjectPtr changes(std::int64_t first, std::int64_t last, sql::TableStreamOptions::Rows rows) const override;

  // upkeep.cc
  bool holds_files() const override;
  std::vector<std::string> unused_files(std::int64_t retention) const override;
  Restoration restore_files(std::int64_t version) override;
  bool compact_files() override;
  std::vector<sql::Field> adopt_files(const std::vector<sql::Field>& partitions) override;

 private:
  DeltaVersionPtr read(std::int64_t version) const;
  // Up to the base.
  const DeltaLog::Listing& listing() const;
  Millis time_of(std::int64_t version) const;

  DeltaReading reading_;
  std::string identity_;
  DeltaVersionPtr base_;
  mutable std::optional<DeltaLog::Listing> listing_;
  Chosen chosen_;
};

sql::DeltaSnapshot::Size size_of(const std::vector<LogFile>& files);

// In a commit of COPY INTO.
inline constexpr const char* stamp_key = "rowcallStamp";
// By which the files of a first write that was cut off are told from other data.
inline constexpr std::string_view data_file_ending = ".delta.snappy.parquet";
inline constexpr std::string_view change_folder = "_change_data";

}  // namespace rowcall::warehouse
