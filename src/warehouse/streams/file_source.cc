// Files as a source: each is read once, in the order of their times.
#include <algorithm>
#include <deque>
#include <unordered_map>

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/formats.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/streams/cleaning.h"
#include "warehouse/streams/file_schema.h"
#include "warehouse/streams/source.h"

namespace rowcall::warehouse {
namespace {

class FileSource final : public SourceFeed {
 public:
  FileSource(const StreamContext& context, const sql::StreamSource& source)
      : columns_(source.columns), options_(stream_options(context, source.files)), schema_(context, options_) {
    check_may_reach(options_.request.path, context.options.reaches_local_files);
    name_ = locate_frame_path(context.locations(), options_.request.path).url();
    check_archive(context, options_);
  }

  std::string name() const override { return name_; }
  std::string shown() const override { return options_.request.path; }
  std::string description() const override {
    return fmt::format("{}[{}]", options_.is_auto_loader() ? "CloudFilesSource" : "FileStreamSource", name_);
  }
  bool may_move() const override { return options_.is_auto_loader(); }

  std::vector<StreamFile> files_to_skip(const StreamContext& context) override {
    if (options_.includes_existing) return {};
    std::vector<DataFile> files = list_source(context, options_);
    keep_complete(context, options_, files);
    return sql::mapped(files, entry_of);
  }

  void note_skipped(const std::vector<StreamFile>& files) override {
    for (const StreamFile& file : files) known_[key_of(file.url)] = &file;
  }

  void note_taken(const SourcePart& part) override {
    note_skipped(part.files);
    for (const StreamFile& file : part.files) newest_ = std::max(newest_, file.modified);
  }

  void look(const StreamContext& context, const sql::StreamSource& /*now*/) override {
    std::string changed, too_old;
    const auto skips = [&](const std::string& url, const ConfinedFolder::Entry& entry) {
      if (const auto found = known_.find(key_of(url)); found != known_.end()) {
        const StreamFile& then = *found->second;
        const bool has_changed = then.url == url && (then.size != entry.size || then.modified != entry.modified_time);
        if (has_changed && !options_.allows_overwrites) changed = url;
        return !has_changed || !options_.allows_overwrites;
      }
      const bool is_too_old = options_.oldest_age && entry.modified_time + *options_.oldest_age < newest_;
      if (is_too_old) too_old = url;
      return is_too_old || entry.modified_time <= options_.modified_after ||
             entry.modified_time >= options_.modified_before;
    };
    std::vector<DataFile> files = list_source(context, options_, skips);
    if (!changed.empty())
      context.notes.push_back(fmt::format("{} has changed since the stream read it, and is not read again", changed));
    if (!too_old.empty())
      context.notes.push_back(
          fmt::format("{} is not read, since it is older than the stream's maxFileAge allows", too_old));
    keep_complete(context, options_, files);
    std::ranges::stable_sort(files, {}, [&](const DataFile& file) {
      return options_.takes_latest_first ? -file.entry.modified_time : file.entry.modified_time;
    });
    backlog_.assign(std::make_move_iterator(files.begin()), std::make_move_iterator(files.end()));
    backlog_bytes_ = 0;
    for (const DataFile& file : backlog_) backlog_bytes_ += file.entry.size;
  }

  Backlog backlog() const override { return {backlog_.empty(), std::ssize(backlog_), backlog_bytes_}; }

  // Auto Loader passes its limit on bytes, and Spark stays under it.
  SourcePart take(const StreamContext& /*context*/, bool takes_all) override {
    SourcePart part{name_};
    for (std::int64_t bytes = 0; !backlog_.empty(); backlog_.pop_front()) {
      const std::int64_t size = backlog_.front().entry.size;
      const bool is_full = std::ssize(part.files) == options_.files_per_batch ||
                           bytes + (options_.is_auto_loader() ? 1 : size) > options_.bytes_per_batch;
      if (is_full && !takes_all && !part.files.empty()) break;
      part.files.push_back(entry_of(backlog_.front()));
      bytes += size;
      backlog_bytes_ -= size;
    }
    return part;
  }

  void check(const StreamContext& context, const SourcePart& part) override {
    current_.reset();
    schema_.check_fits(context, files_of(context, part));
  }

  sql::StreamBatch::Part rows(const StreamContext& context, const SourcePart& part) override {
    return {columns_, schema_.table(context, files_of(context, part))};
  }

  std::optional<std::int64_t> count(const StreamContext& context, const SourcePart& part) override {
    const sql::ObjectPtr table = schema_.table(context, files_of(context, part), false);
    std::int64_t rows = 0;
    for (const BatchReader next = static_cast<const TableProvider&>(*table->provider).scan({});
         const auto batch = next();) {
      if (context.stop.stop_requested()) throw canceled();
      rows += static_cast<std::int64_t>(batch->size());
    }
    return rows;
  }

  void clean(const StreamContext& context, const Checkpoint& checkpoint, std::size_t index) override {
    clean_source(context, options_, checkpoint, index);
  }

 private:
  static StreamFile entry_of(const DataFile& file) {
    return {file.location.url(), file.entry.size, file.entry.modified_time, file.partitions};
  }

  std::string_view key_of(std::string_view url) const {
    return options_.knows_by_name ? url.substr(url.rfind('/')) : url;
  }

  // As they are now, since a file that failed a batch may have been mended.
  const std::vector<DataFile>& files_of(const StreamContext& context, const SourcePart& part) {
    const auto is_same = [](const StreamFile& one, const StreamFile& other) { return one.url == other.url; };
    if (current_ && std::ranges::equal(current_->first, part.files, is_same)) return current_->second;
    const Locations locations = context.locations();
    std::vector<DataFile> files;
    for (const StreamFile& file : part.files) {
      const Location place = locate_frame_path(locations, file.url);
      if (const auto entry = place.folder.find(place.path); entry && !entry->is_folder) {
        files.push_back({place, *entry, file.partitions});
      } else if (!options_.ignores_missing) {
        throw Error("FAILED_READ_FILE.FILE_NOT_EXIST",
                    fmt::format("{} was removed before its batch had ended.", place.shown()), {},
                    "Put it back, or set the option ignoreMissingFiles.");
      }
    }
    return current_.emplace(part.files, std::move(files)).second;
  }

  const std::vector<sql::Field> columns_;
  const FileStreamOptions options_;
  const FileSchema schema_;
  std::string name_;
  std::unordered_map<std::string_view, const StreamFile*> known_;
  Millis newest_ = INT64_MIN;
  std::deque<DataFile> backlog_;
  std::int64_t backlog_bytes_ = 0;
  std::optional<std::pair<std::vector<StreamFile>, std::vector<DataFile>>> current_;
};

}  // namespace

std::unique_ptr<SourceFeed> file_source(const StreamContext& context, const sql::StreamSource& source) {
  return std::make_unique<FileSource>(context, source);
}

}  // namespace rowcall::warehouse
