#include "warehouse/storage.h"

#include <fmt/format.h>

#include "warehouse/duckdb/provided.h"
#include "warehouse/folder.h"
#include "warehouse/samples.h"

namespace rowcall::warehouse {
namespace {

using sql::Object;
using sql::ObjectKind;

const sql::Path sample_path{"samples", "wanderbricks", "properties"};
constexpr const char* sample_storage = "sample_properties";

Object table_of(const ProvidedTable& table, sql::Path path, std::string storage) {
  Object object{.kind = ObjectKind::table, .path = std::move(path), .storage = std::move(storage)};
  for (const sql::Field& field : typed_columns(table)) object.columns.push_back({field.name, field.type});
  return object;
}

// The sample's rows come from the first provided table, and those of `system.rowcall` from the rest.
std::vector<sql::ObjectPtr> built_in_objects(const std::vector<ProvidedTable>& provided) {
  std::vector<Object> objects{{ObjectKind::catalog, {"samples"}},
                              {ObjectKind::schema, {"samples", "default"}},
                              {ObjectKind::schema, {"samples", "wanderbricks"}},
                              {ObjectKind::catalog, {"system"}},
                              {ObjectKind::schema, {"system", "default"}},
                              {ObjectKind::schema, {"system", "rowcall"}},
                              table_of(provided[0], sample_path, sample_storage)};
  for (std::size_t i = 1; i < provided.size(); ++i) {
    objects.push_back(table_of(provided[i], {"system", "rowcall", provided[i].name}, std::to_string(i)));
    objects.back().is_provided = true;
  }
  std::vector<sql::ObjectPtr> shared;
  for (Object& object : objects) {
    object.is_read_only = true;
    shared.push_back(std::make_shared<const Object>(std::move(object)));
  }
  return shared;
}

std::vector<ProvidedTable> after_samples(std::vector<ProvidedTable> provided) {
  provided.insert(provided.begin(), sample_properties());
  return provided;
}

}  // namespace

Storage::Open::Open(const fs::path& folder, const std::vector<ProvidedTable>& provided)
    : database(prepare_folder(folder)), directory(database, built_in_objects(provided)) {
  register_provided_tables(database, provided);
}

Storage::Lease::Lease(Storage& storage) : storage_(storage), lock_(storage.opening_) {
  const auto is_usable = [&] { return storage.open_ && !storage.open_->database.is_broken(); };
  while (!is_usable()) {
    lock_.unlock();
    if (const std::unique_lock alone(storage.opening_); !is_usable()) storage.open();
    lock_.lock();
  }
}

Storage::Lease::~Lease() {
  if (std::uncaught_exceptions() > exceptions_) storage_.open_->database.check_health();
}

Storage::Storage(fs::path warehouse_folder, std::vector<ProvidedTable> provided)
    : folder(std::move(warehouse_folder)), provided_(after_samples(std::move(provided))) {
  open();
}

void Storage::open() {
  open_.reset();
  auto opened = std::make_unique<Open>(folder, provided_);
  receipts.load(opened->database);
  changes.load(opened->database);
  open_ = std::move(opened);
}

void Storage::checkpoint_if_due(const Lease& lease, const std::stop_token& stop) {
  constexpr std::int64_t if_nobody_writes = std::int64_t{16} << 20;
  constexpr std::int64_t in_any_case = std::int64_t{256} << 20;
  const std::int64_t growth = lease->database.growth();
  if (growth < if_nobody_writes) return;
  std::stop_source impatient;
  impatient.request_stop();
  try {
    const Locks::Held alone(locks, {{all_data, sql::Access::exclusive}},
                            growth < in_any_case ? impatient.get_token() : stop);
    if (lease->database.growth() >= if_nobody_writes) lease->database.checkpoint();
  } catch (const Error&) {
    return;  // The wait for the lock was given up, and the next write tries again.
  }
}

void Storage::make_samples(const Lease& lease, const sql::Plan& plan, const std::stop_token& stop) {
  if (lease->has_samples || !plan.uses.contains(sample_path)) return;
  const Locks::Held held(locks, {{all_data, sql::Access::append}, {sample_path, sql::Access::exclusive}}, stop);
  if (lease->has_samples) return;
  Connection connection(lease->database);
  connection.run("BEGIN");
  connection.run(fmt::format("CREATE TABLE IF NOT EXISTS {} AS FROM provided(0, NULL)", sample_storage), stop);
  connection.commit();
  lease->has_samples = true;
}

}  // namespace rowcall::warehouse
