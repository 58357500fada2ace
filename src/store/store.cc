#include "store/store.h"

#include "store/schema.h"

namespace rowcall::store {
namespace {

// A new store appears whole, since a reader that met a half-made one would compete to finish it.
fs::path made_if_missing(const fs::path& file) {
  if (file == ":memory:" || fs::exists(file)) return file;
  const fs::path draft = file.string() + ".new";
  {
    Database database(draft);
    migrate(database);
    database.run_script("PRAGMA journal_mode = WAL");
  }
  fs::rename(draft, file);
  sync_path(file.parent_path());
  return file;
}

}  // namespace

Store::Store(const fs::path& file) : database_(made_if_missing(file)) {
  migrate(database_);
  database_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 67108864");
  identity_ = setting("identity").value();
}

void Store::transact(const std::function<void()>& work) {
  INVARIANT(!is_gathering());
  gather([&] {
    work();
    return true;
  });
}

void Store::gather(const std::function<bool()>& work) {
  if (!is_gathering()) database_.run("BEGIN IMMEDIATE");
  try {
    if (work()) commit();
  } catch (...) {
    drop_gathered();
    throw;
  }
}

void Store::nest(const std::function<void()>& work) {
  database_.run("SAVEPOINT nested");
  try {
    work();
  } catch (...) {
    if (is_gathering()) database_.run("ROLLBACK TO nested");
    throw;
  }
  database_.run("RELEASE nested");
}

void Store::drop_gathered() {
  if (is_gathering()) database_.run("ROLLBACK");
}

void Store::commit() { database_.run("COMMIT"); }

// Commits lie in the log until a checkpoint, which syncs by itself. SQLite holds no lock on the log file, so
// opening and closing it here takes none away.
void Store::sync() {
  const fs::path log = database_.file().string() + "-wal";
  if (fs::exists(log)) sync_path(log);
}

void Store::read_consistently(const std::function<void()>& work) {
  try {
    hold_snapshot();
    work();
  } catch (...) {
    if (database_.in_transaction()) database_.run("ROLLBACK");
    throw;
  }
  database_.run("COMMIT");
}

void Store::hold_snapshot() {
  database_.run("BEGIN");
  setting("identity");  // The first read fixes the snapshot.
  sync();
}

void Store::copy_to(const fs::path& file) {
  database_.copy_to(file);
  sync_path(file);
}

std::optional<std::string> Store::setting(std::string_view name) {
  return database_.find<std::string>("SELECT value FROM settings WHERE name = ?", name);
}

void Store::set_setting(std::string_view name, const std::optional<std::string>& value) {
  if (value) {
    database_.run("REPLACE INTO settings VALUES (?, ?)", name, *value);
  } else {
    database_.run("DELETE FROM settings WHERE name = ?", name);
  }
}

}  // namespace rowcall::store
