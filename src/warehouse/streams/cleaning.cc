#include "warehouse/streams/cleaning.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {
namespace {

using Cleaning = FileStreamOptions::Cleaning;
using sql::Kind;
using sql::Value;

// The files up to a batch have gone.
struct Sweep {
  std::int64_t batch;
  Millis time;
  std::string archive;  // Empty if they were deleted.
};

std::string sweeps_file(std::size_t source) { return fmt::format("cleaned/{}", source); }

std::vector<Sweep> sweeps_of(const StreamContext& context, const Checkpoint& checkpoint, std::size_t source) {
  std::vector<Sweep> sweeps;
  for (const Json& each : parse_json(checkpoint.files().read(context, sweeps_file(source)).value_or("[]")))
    sweeps.push_back({each.at(0), each.at(1), each.at(2)});
  return sweeps;
}

// Up to the last slash before any pattern.
std::string base_of(const Locations& locations, const FileStreamOptions& options) {
  const std::string url = locate_frame_path(locations, options.request.path).url() + "/";
  return url.substr(0, url.find_last_of('/', url.find_first_of("*?[{")) + 1);
}

// Auto Loader keeps a file's path below the source, and Spark its whole path.
void remove(const Locations& locations, const FileStreamOptions& options, const StreamFile& file) {
  const Location place = locate_frame_path(locations, file.url, Locations::Use::write);
  const auto now = place.folder.find(place.path);
  if (!now || now->size != file.size || now->modified_time != file.modified) return;  // This one has not been read.
  if (options.cleaning == Cleaning::move) {
    const std::string base = base_of(locations, options);
    const bool is_below = options.is_auto_loader() && file.url.starts_with(base);
    const Location archive =
        locations.below(locate_frame_path(locations, options.archive, Locations::Use::write),
                        ConfinedFolder::parse(file.url.substr(is_below ? base.size() : file.url.find(':') + 1)));
    // An equal one is what a crash has left.
    const auto content = [](const Location& each) { return each.folder.read(each.path, SIZE_MAX); };
    if (const auto there = archive.folder.find(archive.path);
        there && (there->size != file.size || content(archive) != content(place)))
      throw Error("PATH_ALREADY_EXISTS", fmt::format("there is another {} already", archive.shown()));
    archive.folder.copy_in(archive.path, place.folder.open(place.path).descriptor);
  }
  place.folder.remove(place.path, false);
}

}  // namespace

void check_archive(const StreamContext& context, const FileStreamOptions& options) {
  if (options.cleaning != Cleaning::move) return;
  check_may_reach(options.archive, context.options.reaches_local_files);
  const Locations locations = context.locations();
  const Location archive = locate_frame_path(locations, options.archive, Locations::Use::write);
  if (!(archive.url() + "/").starts_with(base_of(locations, options))) return;
  throw Error("INVALID_OPTION_VALUE",
              fmt::format("Files cannot be moved to {}, which is inside the stream's source.", archive.shown()));
}

void clean_source(const StreamContext& context, const FileStreamOptions& options, const Checkpoint& checkpoint,
                  std::size_t source) try {
  if (options.cleaning == Cleaning::off) return;
  std::vector<Sweep> sweeps = sweeps_of(context, checkpoint, source);
  const std::int64_t cleaned = sweeps.empty() ? -1 : sweeps.back().batch;
  Sweep sweep{cleaned, now_ms(), options.cleaning == Cleaning::move ? options.archive : ""};
  const Locations locations = context.locations();
  for (auto each = checkpoint.batches().upper_bound(cleaned); each != checkpoint.batches().end(); ++each) {
    const auto end = checkpoint.end_of(each->first);
    if (!end || *end + options.retention > sweep.time) break;
    const std::shared_lock changing(context.storage.removals);
    for (const StreamFile& file : each->second.parts[source].files) remove(locations, options, file);
    sweep.batch = each->first;
  }
  if (sweep.batch == cleaned) return;
  // Or a stream that cleans after each batch would write an ever longer file.
  constexpr Millis minute = 60'000;
  if (!sweeps.empty() && sweeps.back().archive == sweep.archive && sweeps.back().time / minute == sweep.time / minute)
    sweeps.pop_back();
  sweeps.push_back(std::move(sweep));
  const auto json = [](const Sweep& each) { return Json::array({each.batch, each.time, each.archive}); };
  checkpoint.files().write(context, sweeps_file(source), to_text(Json(sql::mapped(sweeps, json))), true);
} catch (const Error& error) {
  context.notes.push_back("cleanSource has left files where they are: " + error.problem().message);
}

sql::ObjectPtr files_state(const StreamContext& context, const sql::FileRequest& request) {
  Checkpoint checkpoint(request.schemas.empty() ? CheckpointFiles(context, request.path, Locations::Use::read)
                                                : CheckpointFiles(request.schemas));
  if (!checkpoint.load(context) && request.schemas.empty())
    throw Error("PATH_NOT_FOUND", fmt::format("There is no checkpoint at {}.", checkpoint.files().shown()));
  const auto time = [](std::optional<Millis> given) {
    return given ? Value::of_integer(sql::Int128{*given} * 1000) : Value{};
  };
  std::vector<Row> rows;
  for (std::size_t source = 0; source < checkpoint.skipped().size(); ++source) {
    const std::vector<Sweep> sweeps = sweeps_of(context, checkpoint, source);
    for (const auto& [number, batch] : checkpoint.batches()) {
      const auto end = checkpoint.end_of(number);
      const auto sweep = std::ranges::lower_bound(sweeps, number, {}, &Sweep::batch);
      const bool is_gone = sweep != sweeps.end(), is_moved = is_gone && !sweep->archive.empty();
      for (const StreamFile& file : batch.parts[source].files) {
        rows.push_back({Value::of_text(file.url.substr(file.url.starts_with("dbfs:/Volumes/") ? 5 : 0)),
                        Value::of_integer(file.size), time(file.modified), time(batch.planned_at),
                        time(batch.planned_at), time(end), is_gone ? time(sweep->time) : Value{},
                        is_gone ? Value::of_text(is_moved ? "MOVE" : "DELETE") : Value{},
                        is_moved ? Value::of_text(sweep->archive) : Value{}, Value::of_text(std::to_string(source)),
                        Value{}, Value::of_text(end ? "INGESTED" : "PROCESSING")});
      }
    }
  }
  const std::vector<sql::Field> columns{{"path", Kind::string},
                                        {"size", Kind::int64},
                                        {"create_time", Kind::timestamp},
                                        {"discovery_time", Kind::timestamp},
                                        {"processed_time", Kind::timestamp},
                                        {"commit_time", Kind::timestamp},
                                        {"archive_time", Kind::timestamp},
                                        {"archive_mode", Kind::string},
                                        {"move_location", Kind::string},
                                        {"source_id", Kind::string},
                                        {"flow_name", Kind::string},
                                        {"ingestion_state", Kind::string}};
  return shared(provided_table({"cloud_files_state"}, listed_rows(columns, std::move(rows))));
}

}  // namespace rowcall::warehouse
