#include "warehouse/delta/commit_note.h"

#include <fmt/format.h>

#include "sql/plan/literals.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {
namespace {

using enum sql::Kind;
using sql::Value;

ConfinedFolder folder_of(const DraftNotes& notes) {
  const fs::path folder = notes.folder.parent_path() / "commits";
  return {folder, folder};
}

// Doing it a second time changes nothing, but that a trigger may fire once more.
void complete(const Json& note, std::int64_t version, Storage::Open& open, ChangeLog& changes) {
  sql::Plan plan;
  for (const std::string stored : note.at("saved"))
    plan.dropped.push_back(plan.saved.emplace_back(read_object(stored))->path);
  Connection connection(open.database);
  connection.begin();
  const std::string id = note.at("table_id");
  const std::int64_t stamp = note.at("stamp");
  connection.run(fmt::format("DELETE FROM loaded_files WHERE id = {} AND ({} OR stamp = {})", sql::string_sql(id),
                             note.at("has_all_loads").get<bool>(), stamp));
  const auto entry = [&](const Json& file) {
    return Row{Value::of_text(id), Value::of_text(file[0]), Value::of_integer(file[1].get<std::int64_t>()),
               Value::of_integer(file[2].get<std::int64_t>()), Value::of_integer(stamp)};
  };
  append_rows(connection, "loaded_files",
              {{"id", string}, {"path", string}, {"size", int64}, {"modified", int64}, {"stamp", int64}},
              sql::mapped(note.at("loads").get<std::vector<Json>>(), entry));
  changes.add(connection, note.at("table"), version, now_ms());
  open.catalog.commit(connection, plan);
}

}  // namespace

bool has_commit_id(const Json& actions, const std::string& id) {
  const Json info = find_action(actions, "commitInfo");
  return info.contains("txnId") && info["txnId"] == id;
}

std::optional<std::int64_t> find_commit(const DeltaLog& log, const std::string& id, std::int64_t first_version) {
  for (std::int64_t version = first_version, last = log.latest(); version <= last; ++version) {
    const Json actions = log.actions(version);
    if (actions.is_null())
      throw Error("DELTA_VERSIONS_NOT_CONTIGUOUS",
                  fmt::format("Version {} of {} is no longer in its log.", version, log.folder().shown()));
    if (has_commit_id(actions, id)) return version;
  }
  return std::nullopt;
}

CommitNote::CommitNote(const DraftNotes& notes, const DeltaLog& log, Connection& connection, const Write& write,
                       std::string id, std::int64_t first_version)
    : folder_(folder_of(notes)), id_(std::move(id)) {
  const sql::Commit& commit = write.plan.commits[0];
  const bool has_all_loads = !commit.before || commit.replaces_rows;
  Json loads = Json::array();
  if (has_all_loads || commit.operation == "COPY INTO") {
    const std::string query =
        fmt::format("SELECT path, coalesce(size, -1), modified FROM loaded_files WHERE id = {} AND ({} OR stamp = {})",
                    sql::string_sql(commit.after->id), has_all_loads, write.stamp);
    for (const Row& row : connection.rows(query, {string, int64, int64}))
      loads.push_back(Json::array({row[0].text, row[1].int64(), row[2].int64()}));
  }
  Json note = notes.describe(log.folder().folder);
  note.update({{"path", log.folder().path.native()},
               {"version", first_version},
               {"table", commit.after->path},
               {"table_id", commit.after->id},
               {"stamp", write.stamp},
               {"saved", sql::mapped(write.plan.saved, [](const sql::ObjectPtr& each) { return stored_form(*each); })},
               {"has_all_loads", has_all_loads},
               {"loads", std::move(loads)}});
  std::string bytes;
  Json::to_cbor(note, bytes);
  folder_.write(id_, bytes, false);
}

void CommitNote::remove() const { folder_.remove(id_, false); }

void CommitNote::recover(const DraftNotes& notes, Storage::Open& open, ChangeLog& changes) {
  const ConfinedFolder folder = folder_of(notes);
  for (const ConfinedFolder::Entry& entry : folder.list({})) {
    const Json note = Json::from_cbor(folder.read(entry.name, SIZE_MAX));
    std::optional<std::int64_t> version;
    bool is_known = true;
    try {
      version =
          find_commit(DeltaLog({notes.find(note), note.at("path").get<std::string>()}), entry.name, note.at("version"));
    } catch (const Error&) {
      is_known = false;
    }
    version ? complete(note, *version, open, changes)
            : (is_known ? Receipts::withdraw_draft : Receipts::doubt_draft)(open.database, entry.name);
    folder.remove(entry.name, false);
  }
}

}  // namespace rowcall::warehouse
