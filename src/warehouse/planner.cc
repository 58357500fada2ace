#include "warehouse/planner.h"

#include "sql/plan/literals.h"
#include "warehouse/databases/remotes.h"
#include "warehouse/delta/snapshot.h"
#include "warehouse/files/file_table.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/journal/track.h"
#include "warehouse/python_functions.h"
#include "warehouse/stored_forms.h"
#include "warehouse/streams/cleaning.h"
#include "warehouse/streams/file_schema.h"

namespace rowcall::warehouse {
namespace {

// Ends a planning that needs files, so that the catalog is not held while they are read. No handler of errors takes
// it.
struct FilesNeeded {
  sql::FileRequest request;
};
struct FolderNeeded {
  sql::FolderRequest request;
};
struct BatchNeeded {
  std::pair<std::string, std::int64_t> key;
};
struct RemoteNeeded {
  sql::RemoteRequest request;
  sql::Remote complete;
};

}  // namespace

Planner::Planner(Storage& storage, const Storage::Lease& lease, const SessionOptions& options, sql::Caches& caches,
                 std::stop_token stop)
    : storage_(storage), lease_(lease), options_(options), caches_(caches), stop_(std::move(stop)) {}

Planner::~Planner() = default;

Planned Planner::plan(const sql::Statement& statement, const sql::SessionState& session,
                      const sql::Arguments& arguments) {
  leave_databases();
  actor_ = storage_.actor(options_.principal);
  const bool shares_plans = caches_.views().empty() && uncommitted == nullptr;
  while (true) {
    caches_.seen = {};
    caches_.unfilled.clear();
    try {
      const Catalog::Reading reading = lease_->catalog.read();
      if (auto kept =
              shares_plans ? lease_->plans.find(statement, session, arguments, reading.version, actor_) : std::nullopt)
        return *std::move(kept);
      const auto plan = std::make_shared<const sql::Plan>(plan_statement(statement, *this, session, arguments));
      Planned planned{plan, reading.version, plan->parameters->values()};
      if (shares_plans) lease_->plans.keep(statement, session, planned, actor_);
      return planned;
    } catch (const FilesNeeded& needed) {
      files_[needed.request] = read(needed.request);
    } catch (const FolderNeeded& needed) {
      Folder folder = read(needed.request);
      folders_[needed.request] = std::move(folder);
    } catch (const BatchNeeded& needed) {
      batches_.emplace(needed.key, find_batch(lease_, needed.key.first, needed.key.second, stop_));
    } catch (const RemoteNeeded& needed) {
      remotes().fetch(needed.request, needed.complete);
    }
  }
}

sql::ObjectPtr Planner::find(const sql::Path& path) const {
  if (uncommitted != nullptr && uncommitted->contains(path)) return uncommitted->at(path);
  sql::ObjectPtr found = lease_->catalog.find(path);
  if (found && found->security) return found;
  if (found && found->provider && !actor_.is_admin()) found = storage_.as_seen_by(found, actor_);
  if (found && found->kind >= sql::ObjectKind::table) {
    caches_.seen.stored.emplace(path, found);
    caches_.seen.varies |= found->provider != nullptr;
  }
  return found;
}

sql::ObjectPtr Planner::table_of(sql::Path path, const std::vector<sql::Field>& columns, std::vector<Row> rows) {
  caches_.seen.varies = true;
  return shared(provided_table(std::move(path), listed_rows(columns, std::move(rows))));
}

const sql::FoundFiles& Planner::files(const sql::FileRequest& request) {
  const auto found = files_.find(request);
  if (found == files_.end()) throw FilesNeeded{request};
  if (found->second.failure) throw Error(*found->second.failure);
  caches_.seen.add({.files = {request.paths.begin(), request.paths.end()}, .varies = true});
  caches_.seen.files.insert(request.path);
  return found->second.found;
}

std::shared_ptr<sql::DeltaSnapshot> Planner::delta(const sql::FolderRequest& request) {
  const auto found = folders_.find(request);
  if (found == folders_.end()) throw FolderNeeded{request};
  if (found->second.failure) throw Error(*found->second.failure);
  caches_.seen.add({.files = {found->second.snapshot->url(), found->second.snapshot->lock().back()}, .varies = true});
  return found->second.snapshot;
}

const sql::StreamBatch* Planner::batch(const std::string& stream, std::int64_t number) {
  caches_.seen.varies = true;
  if (const auto found = batches_.find({stream, number}); found != batches_.end()) return &found->second;
  if (find_batch) throw BatchNeeded{{stream, number}};
  return nullptr;
}

Remotes& Planner::remotes() {
  if (!remotes_) {
    remotes_ = std::make_unique<Remotes>(
        *storage_.pools, Surroundings{storage_.location_settings(), options_.project, options_.reaches_local_files},
        options_.read_only, stop_);
  }
  return *remotes_;
}

void Planner::leave_databases() {
  if (remotes_) remotes_->visit().leave_seats();
}

sql::Remote Planner::completed(sql::Remote remote) const {
  // A connection that is being defined has its own format, and no table.
  const bool is_whole = !remote.format.empty() && remote.table.empty();
  const sql::ObjectPtr connection =
      is_whole ? nullptr : lease_->catalog.find({sql::connections_folder, remote.connection});
  if (!connection) return remote;
  remote.format = connection->remote->format;
  remote.is_restricted = connection->remote->is_restricted;
  for (const auto& secret : connection->remote->secrets) {
    if (!remote.options.contains(secret.first)) remote.secrets.insert(secret);
  }
  remote.options.insert(connection->remote->options.begin(), connection->remote->options.end());
  return remote;
}

const sql::FoundRemote* Planner::remote(const sql::RemoteRequest& request) {
  caches_.seen.varies = true;
  if (const sql::FoundRemote* found = remotes().find(request)) return found;
  throw RemoteNeeded{request, completed(request.remote)};
}

sql::ObjectPtr Planner::python_function(const sql::Object& routine, bool is_confined) {
  if (options_.read_only) throw Error("READ_ONLY", "A Python function can do anything, so it may not be called here.");
  caches_.seen.varies = true;
  sql::ObjectPtr& function = python_functions_[stored_form(routine)];
  if (function) return function;
  const auto sandbox = is_confined ? std::optional(Sandbox{.hidden = {storage_.folder.parent_path()}}) : std::nullopt;
  function = warehouse::python_function(storage_.registry, routine, sandbox, stop_);
  return function;
}

Planner::Folder Planner::read(const sql::FolderRequest& request) try {
  const Locations locations = storage_.locations(options_.project);
  const auto use = request.writes && !options_.read_only ? Locations::Use::write : Locations::Use::read;
  const DeltaLog log(options_.reaches_local_files || request.is_stored ? locate_frame_path(locations, request.path, use)
                                                                       : locations.locate(request.path, use));
  if (options_.track != nullptr) options_.track->note_files({.reads = {fs::absolute(log.folder().real())}});
  for (const auto& [other, known] : folders_) {
    if (known.snapshot && known.snapshot->lock().back() == log.identity()) return known;
  }
  return {std::make_shared<FolderSnapshot>(DeltaReading{storage_.parquet_engine, log, stop_})};
} catch (const Error& error) {
  return {.failure = error.problem()};
}

Planner::Files Planner::read(const sql::FileRequest& request) {
  KnownFiles known{.is_own = [track = options_.track](const fs::path& file) {
    return track != nullptr && track->journal().has_written(file);
  }};
  if (!request.loaded_by.empty()) {
    const std::string query =
        "SELECT path, size, modified, stamp FROM loaded_files WHERE id = " + sql::string_sql(request.loaded_by);
    bool is_known = !request.last_load;
    for (const Row& row :
         Connection(lease_->database)
             .rows(query, {sql::Kind::string, sql::Kind::int64, sql::Kind::int64, sql::Kind::int64}, stop_)) {
      known.loaded[row[0].text] = {row[0].text, row[1].is_null ? -1 : row[1].int64(), row[2].int64()};
      is_known |= request.last_load == row[3].int64();
    }
    if (!is_known) {
      return {.failure = sql::unsupported(0,
                                          "COPY INTO a Delta folder that another home or engine has loaded, since only "
                                          "that one knows which files it took",
                                          "Name the new files, and give COPY_OPTIONS ('force' = 'true').")
                             .problem()};
    }
  }
  try {
    for (const std::string& path : request.paths) check_may_reach(path, options_.reaches_local_files);
    check_may_reach(request.base_path, options_.reaches_local_files);
    std::vector<std::string> notes;  // The stream itself will have them too.
    const StreamContext context{storage_, lease_, options_, stop_, notes};
    if (request.reader == sql::FileRequest::Reader::checkpoint) return {{files_state(context, request)}};
    if (request.stream != sql::FileRequest::Stream::none)
      return {{FileSchema(context, stream_options(context, request)).table(context, {})}};
    check_may_reach(read_options(request).bad_records_path, options_.reaches_local_files);
    const Locations locations = storage_.locations(options_.project);
    if (options_.track != nullptr) options_.track->note_files({.reads = roots_of(locations, request)});
    return {find_files(storage_.parquet_engine, locations, request, known, stop_)};
  } catch (const Error& error) {
    Problem problem = error.problem();
    if (!problem.place.file.empty()) problem.message = to_string(problem.place) + ": " + problem.message;
    return {.failure = std::move(problem)};
  }
}

}  // namespace rowcall::warehouse
