#include "warehouse/planner.h"

#include <fmt/format.h>

#include "base/text.h"
#include "warehouse/files/file_table.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/journal/track.h"

namespace rowcall::warehouse {
namespace {

// Ends a planning that needs files, so that the directory is not held while they are read. No handler of errors takes
// it.
struct FilesNeeded {
  sql::FileRequest request;
};

// DuckDB asks for the first column when it needs none, but in Spark a count checks no value of a file.
RowSource after_a_blank(RowSource source) {
  source.columns.insert(source.columns.begin(), {"", sql::Kind::boolean});
  source.open = [open = source.open](RowSource::Wanted wanted) {
    wanted.columns.erase(wanted.columns.begin());
    return [next = open(wanted), own = Row(wanted.columns.size()), wanted](Row& row) mutable {
      if (!next(own)) return false;
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (wanted.columns[i]) row[i + 1] = own[i];
      }
      return true;
    };
  };
  return source;
}

}  // namespace

Planner::Planned Planner::plan(const sql::Statement& statement, const sql::SessionState& session) {
  while (true) {
    caches_.seen = {};
    caches_.unfilled.clear();
    try {
      const Directory::Reading reading = lease_->directory.read();
      return {plan_statement(statement, *this, session), reading.version};
    } catch (const FilesNeeded& needed) {
      files_[needed.request] = read(needed.request);
    }
  }
}

sql::ObjectPtr Planner::find(const sql::Path& path) const {
  sql::ObjectPtr found = lease_->directory.find(path);
  if (found && found->kind >= sql::ObjectKind::table) {
    caches_.seen.stored.emplace(path, found);
    caches_.seen.varies |= found->is_provided;
  }
  return found;
}

std::string Planner::hold(std::vector<sql::Field> columns, std::vector<Row> rows) {
  caches_.seen.varies = true;
  return offers_.emplace_back(storage_.sources, source_of(std::move(columns), std::move(rows))).storage();
}

const sql::FoundFiles& Planner::files(const sql::FileRequest& request) {
  const auto found = files_.find(request);
  if (found == files_.end()) throw FilesNeeded{request};
  if (found->second.failure) throw Error(*found->second.failure);
  caches_.seen.add({.files = {request.paths.begin(), request.paths.end()}, .varies = true});
  caches_.seen.files.insert(request.path);
  return found->second.found;
}

Planner::Files Planner::read(const sql::FileRequest& request) {
  KnownFiles known{.is_own = [track = options_.track](const fs::path& file) {
    return track != nullptr && track->journal().has_written(file);
  }};
  if (!request.loaded_by.empty()) {
    const auto take = [&](const Row& row) {
      known.loaded[row[0].text] = {row[0].text, row[1].is_null ? -1 : row[1].int64(), row[2].int64()};
      return true;
    };
    Connection(lease_->database)
        .read("SELECT path, size, modified FROM loaded_files WHERE id = '" + request.loaded_by + "'",
              {{"", sql::Kind::string}, {"", sql::Kind::int64}, {"", sql::Kind::int64}}, take, stop_);
  }
  try {
    for (const std::string& path : request.paths) check_may_reach(path, options_.reaches_local_files);
    check_may_reach(request.base_path, options_.reaches_local_files);
    const Volumes volumes = storage_.volumes(options_.project);
    if (options_.track != nullptr) options_.track->note_files({.reads = roots_of(volumes, request)});
    FileTable found = file_table(storage_.file_engine, volumes, request, known, stop_);
    if (found.rows.columns.empty()) return {std::move(found.listed)};
    const std::string storage = offers_.emplace_back(storage_.sources, after_a_blank(found.rows)).storage();
    std::vector<std::string> columns;
    columns.reserve(found.rows.columns.size());
    for (std::size_t i = 0; i < found.rows.columns.size(); ++i) columns.push_back(fmt::format("c{} AS c{}", i + 1, i));
    sql::Object table =
        table_of(found.rows, {request.path}, fmt::format("(SELECT {} FROM {})", join(columns, ", "), storage));
    table.columns.back().is_hidden = true;
    found.listed.table = std::make_shared<const sql::Object>(std::move(table));
    return {std::move(found.listed)};
  } catch (const Error& error) {
    Problem problem = error.problem();
    if (!problem.place.file.empty()) problem.message = to_string(problem.place) + ": " + problem.message;
    return {.failure = std::move(problem)};
  }
}

sql::Object table_of(const RowSource& source, sql::Path path, std::string storage) {
  sql::Object table{
      .kind = sql::ObjectKind::table, .path = std::move(path), .storage = std::move(storage), .is_read_only = true};
  for (const sql::Field& field : source.columns) table.columns.push_back({field.name, field.type});
  return table;
}

}  // namespace rowcall::warehouse
