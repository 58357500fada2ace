// A table as a source: first all its rows, and then those of each later version.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/delta_snapshot.h"
#include "warehouse/streams/source.h"

namespace rowcall::warehouse {
namespace {

using Change = sql::VersionReader::Change;

class TableSource final : public SourceFeed {
 public:
  explicit TableSource(const sql::StreamSource& source)
      : first_(source), table_(source.table), next_(source.options.first_version) {}

  std::string name() const override { return first_.table->id; }
  std::string shown() const override { return table_->path.size() == 3 ? join(table_->path, ".") : table_->location; }
  std::string description() const override { return fmt::format("DeltaSource[{}]", shown()); }

  void note_taken(const SourcePart& part) override { next_ = part.versions.last + 1; }

  void look(const StreamContext& context, const sql::StreamSource& now) override {
    if (now.table->id != name()) {
      throw Error("DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE",
                  fmt::format("{} was dropped and made again while the stream ran.", shown()));
    }
    if (now.columns != first_.columns) {
      throw Error("DELTA_SCHEMA_CHANGED_WITH_VERSION",
                  fmt::format("The columns of {} changed while the stream ran.", shown()), {}, "Start it again.");
    }
    table_ = now.table;
    span_ = versions(context).span(name());
    if (next_ <= span_->last + 1) return;
    throw Error(
        "DELTA_VERSION_NOT_FOUND",
        fmt::format("The stream is to start after the latest version of {}, which is {}.", shown(), span_->last));
  }

  Backlog backlog() const override { return {!span_ || next_ > span_->last}; }

  SourcePart take(const StreamContext& context, bool takes_all) override {
    if (!next_) return {name(), {}, {span_->last, span_->last, true, span_->last_time}, true};
    sql::VersionRange range{*next_, *next_ - 1};
    constexpr std::int64_t idle_versions_max = 10;
    const std::int64_t most =
        takes_all ? INT32_MAX : std::min<std::int64_t>(first_.options.versions_per_batch, INT32_MAX);
    const std::int64_t last = std::min(span_->last, *next_ + most + idle_versions_max);
    std::int64_t taken = 0;
    for (const Change& change : versions(context).changes_in(name(), *next_, last)) {
      taken += change.kind == Change::Kind::none ? 0 : 1;
      if (change.version != range.last + 1 || taken > most) break;
      check_is_allowed(change);
      range.last = change.version;
    }
    if (range.last >= range.first || last < range.first) return {name(), {}, range, true};
    throw Error("DELTA_MISSING_FILES_UNEXPECTED_VERSION",
                fmt::format("The stream needs version {} of {}, which is no longer kept.", *next_, shown()), {},
                "Start a new stream, with another checkpoint.");
  }

  sql::StreamBatch::Part rows(const StreamContext& /*context*/, const SourcePart& part) override {
    return {first_.columns, nullptr, part.versions};
  }

 private:
  sql::VersionReader& versions(const StreamContext& context) const {
    if (table_->snapshot) return *table_->snapshot;
    return context.lease->history;
  }

  void check_is_allowed(const Change& change) const {
    const bool deletes = change.kind == Change::Kind::deletes;
    if (change.kind <= Change::Kind::appends ||
        (deletes ? first_.options.allows_deletes : first_.options.allows_changes))
      return;
    throw Error(deletes ? "DELTA_SOURCE_IGNORE_DELETE" : "DELTA_SOURCE_TABLE_IGNORE_CHANGES",
                fmt::format("Version {} of {} {} rows, and a stream reads only appends.", change.version, shown(),
                            deletes ? "deleted" : "changed or deleted"),
                {},
                "To pass over such versions, set the option skipChangeCommits. To follow them, set readChangeFeed.");
  }

  const sql::StreamSource first_;
  sql::ObjectPtr table_;
  std::optional<std::int64_t> next_;  // Nothing while the whole table is to come.
  std::optional<sql::VersionReader::Span> span_;
};

}  // namespace

std::unique_ptr<SourceFeed> table_source(const sql::StreamSource& source) {
  return std::make_unique<TableSource>(source);
}

}  // namespace rowcall::warehouse
