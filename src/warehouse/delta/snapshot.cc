#include "warehouse/delta/snapshot.h"

#include <algorithm>

#include "warehouse/delta/protocol.h"

namespace rowcall::warehouse {

sql::DeltaSnapshot::Size size_of(const std::vector<LogFile>& files) {
  sql::DeltaSnapshot::Size total{std::ssize(files)};
  for (const LogFile& file : files) total.bytes += file.size;
  return total;
}

FolderSnapshot::FolderSnapshot(DeltaReading reading) : reading_(std::move(reading)), identity_(log().identity()) {
  if (const std::int64_t latest = log().latest(); latest >= 0) base_ = read(latest);
}

DeltaVersionPtr FolderSnapshot::read(std::int64_t version) const {
  if (base_ && base_->number == version) return base_;
  DeltaVersionPtr found = log().read(version);
  check_readable(found->protocol, url());
  return found;
}

TableProviderPtr FolderSnapshot::rows(const DeltaVersionPtr& version, DeltaSchema schema,
                                      std::optional<std::vector<std::size_t>> chosen) const {
  return delta_rows(reading_, std::move(schema), {}, [log = log(), version, chosen = std::move(chosen)] {
    const std::vector<LogFile>& files = log.files(*version);
    std::vector<FilePart> parts;
    for (std::size_t i = 0; i < (chosen ? chosen->size() : files.size()); ++i) {
      const std::size_t place = chosen ? (*chosen)[i] : i;
      parts.push_back({files[place], static_cast<std::int64_t>(place)});
    }
    return parts;
  });
}

sql::Object FolderSnapshot::table(std::int64_t version) const {
  const DeltaVersionPtr then = read(version);
  sql::Object table = table_of(then->metadata);
  for (const std::string& feature :
       then->protocol.contains("writerFeatures") && !then->protocol["writerFeatures"].is_null()
           ? features_of(then->protocol)
           : Features())
    table.properties["delta.feature." + feature] = "supported";
  table.provider = rows(then, DeltaSchema(then->metadata));
  return table;
}

std::shared_ptr<const sql::Provider> FolderSnapshot::rows_as(const sql::Object& table) const {
  return rows(base_, DeltaSchema(metadata_of(table, base_->metadata, true)));
}

FolderSnapshot::Definition FolderSnapshot::definition_after(const sql::Commit& commit) const {
  Definition before = base_ ? Definition{base_->metadata, base_->protocol} : Definition{};
  if (commit.before == commit.after) return before;
  const bool keeps_files = base_ ? !commit.replaces_rows : !chosen_.added.empty();
  // Files that are taken over keep their names for their columns.
  const Json earlier = !base_ && keeps_files ? metadata_of({.id = commit.after->id}, {}, false) : before.metadata;
  return {metadata_of(*commit.after, earlier, keeps_files), protocol_for(*commit.after, before.protocol)};
}

void FolderSnapshot::check(const sql::Commit& commit) const {
  if (base_) check_writable(base_->protocol, base_->metadata, url());
  if (commit.before == commit.after) return;
  const Definition after = definition_after(commit);
  check_writable(after.protocol, after.metadata, url());
  // The log names the clustering columns elsewhere, by their place in the files.
  const std::vector<sql::Field> stored = DeltaSchema(after.metadata).stored;
  const auto is_kept = [&](const sql::Field& column) {
    return std::ranges::count(stored, column.name, &sql::Field::name) > 0;
  };
  if (base_ && features_of(base_->protocol).contains("clustering") &&
      (!std::ranges::all_of(DeltaSchema(base_->metadata).stored, is_kept) || !commit.after->partition_columns.empty()))
    throw sql::unsupported(0, "dropping a column of a Delta folder that has liquid clustering, or partitioning it");
  const char* timestamps = "delta.enableInCommitTimestamps";
  if (base_ && is_set(after.metadata, timestamps) && !is_set(base_->metadata, timestamps))
    throw sql::unsupported(0, "turning on in-commit timestamps in a Delta folder that has versions already");
}

sql::DeltaSnapshot::Size FolderSnapshot::size() const { return size_of(log().files(*base_)); }

sql::DeltaSnapshot::Protocol FolderSnapshot::protocol() const {
  const Features features = features_of(base_->protocol);
  return {base_->protocol.at("minReaderVersion"),
          base_->protocol.at("minWriterVersion"),
          {features.begin(), features.end()}};
}

std::optional<std::int64_t> FolderSnapshot::transaction(const std::string& /*id*/, const std::string& application) {
  return log().transaction(version(), application);
}

}  // namespace rowcall::warehouse
