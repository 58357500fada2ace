#include "warehouse/streams/checkpoint_files.h"

#include <fmt/format.h>

#include "sql/plan/literals.h"
#include "warehouse/delta/log.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {

using sql::Kind;
using sql::string_sql;
using sql::Value;

CheckpointFiles::CheckpointFiles(const StreamContext& context, const std::string& path, Locations::Use use) {
  check_may_reach(path, context.options.reaches_local_files);
  folder_ = locate_frame_path(context.locations(), path, use);
}

std::string CheckpointFiles::identity() const { return folder_ ? DeltaLog(*folder_).identity() : key_; }

std::string CheckpointFiles::condition(const std::string& name) const {
  return fmt::format("owner = {} AND name = {}", string_sql(key_), string_sql(name));
}

std::vector<std::string> CheckpointFiles::list(const StreamContext& context, const std::string& parent) const {
  if (folder_) return sql::mapped(folder_->folder.walk(folder_->path / parent), &ConfinedFolder::Entry::name);
  const std::string query = fmt::format("SELECT name FROM checkpoints WHERE owner = {} AND starts_with(name, {})",
                                        string_sql(key_), string_sql(parent + "/"));
  return sql::mapped(Connection(context.lease->database).rows(query, {Kind::string}),
                     [&](const Row& row) { return row[0].text.substr(parent.size() + 1); });
}

std::optional<std::string> CheckpointFiles::read(const StreamContext& context, const std::string& name) const {
  if (folder_) {
    const auto entry = folder_->folder.find(folder_->path / name);
    return entry ? std::optional(folder_->folder.read(folder_->path / name, entry->size)) : std::nullopt;
  }
  std::vector<Row> found = Connection(context.lease->database)
                               .rows("SELECT content FROM checkpoints WHERE " + condition(name), {Kind::string});
  return found.empty() ? std::nullopt : std::optional(std::move(found[0][0].text));
}

bool CheckpointFiles::write(const StreamContext& context, const std::string& name, const std::string& text,
                            bool overwrites) const try {
  if (folder_) {
    const std::shared_lock changing(context.storage.removals);  // A backup must not see half of a change.
    folder_->folder.write(folder_->path / name, text, overwrites);
    return true;
  }
  if (!overwrites && read(context, name)) return false;
  context.transact([&](Connection& connection) { write(connection, name, text); });
  return true;
} catch (const Error& error) {
  if (error.problem().code != "PATH_ALREADY_EXISTS" || !read(context, name)) throw;
  return false;
}

void CheckpointFiles::write(Connection& connection, const std::string& name, const std::string& text) const {
  connection.run("DELETE FROM checkpoints WHERE " + condition(name));
  append_rows(connection, "checkpoints",
              {{"owner", Kind::string}, {"name", Kind::string}, {"content", Kind::string}, {"time", Kind::int64}},
              {{Value::of_text(key_), Value::of_text(name), Value::of_text(text), Value::of_integer(now_ms())}});
}

void CheckpointFiles::remove(const StreamContext& context, const std::string& name) const {
  if (!folder_)
    return context.transact(
        [&](Connection& connection) { connection.run("DELETE FROM checkpoints WHERE " + condition(name)); });
  const std::shared_lock changing(context.storage.removals);
  if (folder_->folder.find(folder_->path / name)) folder_->folder.remove(folder_->path / name, false);
}

void forget_checkpoints(Connection& connection, const std::string& condition) {
  const std::string states =
      fmt::format("SELECT content FROM checkpoints WHERE name = '{}' AND ({})", state_file, condition);
  for (const Row& row : connection.rows(states, {Kind::string})) {
    const Json state = parse_json(row[0].text);
    for (const std::string table : state.at("tables")) connection.run("DROP TABLE " + table);
  }
  connection.run("DELETE FROM checkpoints WHERE " + condition);
}

void forget_checkpoints(const StreamContext& context, const std::string& condition) {
  const std::string query = "SELECT owner FROM checkpoints WHERE " + condition;
  if (Connection(context.lease->database).rows(query, {Kind::string}).empty()) return;
  context.transact([&](Connection& connection) { forget_checkpoints(connection, condition); });
}

}  // namespace rowcall::warehouse
