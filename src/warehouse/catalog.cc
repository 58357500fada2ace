#include "warehouse/catalog.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"
#include "sql/plan/literals.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {
namespace {

// No name holds a dot.
std::string key_of(const sql::Path& path) { return sql::string_sql(join(path, ".")); }

void save(Connection& connection, const sql::Object& object) {
  connection.run(
      fmt::format("INSERT INTO objects VALUES ({}, {})", key_of(object.path), sql::string_sql(stored_form(object))));
}

}  // namespace

void Catalog::add_defaults(Connection& connection) {
  for (const char* catalog : {"workspace", "main"}) {
    save(connection, {sql::ObjectKind::catalog, {catalog}});
    save(connection, {sql::ObjectKind::schema, {catalog, "default"}});
  }
}

Catalog::Catalog(Database& database, const std::vector<sql::ObjectPtr>& built_in) : last_storage_(now_ms() * 1000) {
  for (const Row& row : Connection(database).rows("SELECT definition FROM objects", {sql::Kind::string})) {
    const sql::ObjectPtr object = read_object(row[0].text);
    objects_[object->path] = object;
    for (const std::string& name : {object->storage, object->id}) {
      if (!name.empty()) last_storage_ = std::max(last_storage_.load(), parse_integer(name.substr(1)).value_or(0));
    }
  }
  for (const sql::ObjectPtr& object : built_in) objects_[object->path] = object;
}

Catalog::Reading Catalog::read() { return {std::shared_lock(mutex_), version_}; }

std::vector<sql::ObjectPtr> Catalog::list(sql::Path path) {
  for (std::string& part : path) part = to_lower(part);
  const std::shared_lock lock(mutex_);
  std::vector<sql::ObjectPtr> found = descendants(path);
  std::erase_if(found, [&](const sql::ObjectPtr& object) { return object->path.size() > path.size() + 1; });
  if (const sql::ObjectPtr itself = find(path)) found.insert(found.begin(), itself);
  return found;
}

std::vector<sql::ObjectPtr> Catalog::all() {
  const std::shared_lock lock(mutex_);
  return descendants({});
}

bool Catalog::has_changed_since(std::uint64_t version) {
  const std::scoped_lock lock(committing_);
  return version_ != version;
}

void Catalog::commit(Connection& connection, const sql::Plan& plan) {
  if (plan.dropped.empty() && plan.saved.empty()) {
    connection.commit();
    return;
  }
  std::vector<std::string> keys;
  std::ranges::transform(plan.dropped, std::back_inserter(keys), key_of);
  if (!keys.empty()) connection.run(fmt::format("DELETE FROM objects WHERE path IN ({})", join(keys, ", ")));
  for (const sql::ObjectPtr& object : plan.saved) save(connection, *object);

  const std::scoped_lock committing(committing_);
  connection.commit();
  const std::unique_lock lock(mutex_);
  for (const sql::Path& path : plan.dropped) objects_.erase(path);
  for (const sql::ObjectPtr& object : plan.saved) objects_[object->path] = object;
  ++version_;
}

sql::ObjectPtr Catalog::find(const sql::Path& path) const {
  const auto found = objects_.find(path);
  return found == objects_.end() ? nullptr : found->second;
}

std::vector<sql::ObjectPtr> Catalog::descendants(const sql::Path& path) const {
  std::vector<sql::ObjectPtr> found;
  for (auto next = objects_.upper_bound(path); next != objects_.end(); ++next) {
    if (std::ranges::mismatch(path, next->first).in1 != path.end()) break;
    if (!path.empty() || !next->second->security) found.push_back(next->second);
  }
  return found;
}

std::string Catalog::new_storage() { return fmt::format("t{}", ++last_storage_); }

}  // namespace rowcall::warehouse
