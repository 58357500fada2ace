#include "warehouse/duckdb/registry.h"

#include <deque>

#include "base/text.h"
#include "sql/binder/registered_functions.h"
#include "sql/syntax/parse.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

struct Scan {
  Registry::EntryPtr entry;
  ScanRequest request;
  std::vector<std::size_t> places;  // Of the request's columns in DuckDB's chunk.
  std::mutex mutex;
  std::optional<std::deque<BatchReader>> parts;  // That no thread has taken.

  BatchReader take_part() {
    const std::scoped_lock lock(mutex);
    if (!parts) {
      std::vector<BatchReader> all = entry->table->scan_parts(request);
      parts.emplace(std::make_move_iterator(all.begin()), std::make_move_iterator(all.end()));
    }
    if (parts->empty()) return nullptr;
    BatchReader part = std::move(parts->front());
    parts->pop_front();
    return part;
  }
};

// One thread's. The reader needs the provider.
struct Part {
  Registry::EntryPtr entry;
  BatchReader reader;
};

// DuckDB asks for the first column when it needs none, but in Spark a count checks no value of a file. So a blank one
// comes before the table's own.
void bind(duckdb_bind_info info) {
  const Handle<duckdb_value, duckdb_destroy_value> number(duckdb_bind_get_parameter(info, 0));
  auto entry = std::make_unique<Registry::EntryPtr>(
      static_cast<Registry*>(duckdb_bind_get_extra_info(info))->at(duckdb_get_int64(number.get())));
  const TableProvider& table = *(*entry)->table;
  duckdb_bind_add_result_column(info, "blank", logical_type(sql::Kind::boolean).get());
  NumberedTypes layout(table.columns(), 'c');
  for (std::size_t i = 0; i < table.columns().size(); ++i)
    duckdb_bind_add_result_column(info, layout.names()[i], layout.types()[i]);
  if (const auto rows = table.row_count()) duckdb_bind_set_cardinality(info, *rows, true);
  duckdb_bind_set_bind_data(info, entry.release(), delete_as<Registry::EntryPtr>);
}

void begin(duckdb_init_info info) {
  auto scan = std::make_unique<Scan>();
  scan->entry = *static_cast<const Registry::EntryPtr*>(duckdb_init_get_bind_data(info));
  constexpr idx_t threads_max = 8;  // Each holds files open.
  if (scan->entry->table->has_parts()) duckdb_init_set_max_threads(info, threads_max);
  const auto& [filters, tests, limit] = scan->entry->narrowing;
  scan->request = {{}, filters, tests, limit};
  for (idx_t i = 0; i < duckdb_init_get_column_count(info); ++i) {
    const idx_t index = duckdb_init_get_column_index(info, i) - 1;
    if (index >= scan->entry->table->columns().size()) continue;
    scan->request.columns.push_back(index);
    scan->places.push_back(i);
  }
  duckdb_init_set_init_data(info, scan.release(), delete_as<Scan>);
}

void begin_thread(duckdb_init_info info) {
  duckdb_init_set_init_data(info, std::make_unique<Part>().release(), delete_as<Part>);
}

void read(duckdb_function_info info, duckdb_data_chunk output) try {
  auto& scan = *static_cast<Scan*>(duckdb_function_get_init_data(info));
  auto& part = *static_cast<Part*>(duckdb_function_get_local_init_data(info));
  if (!part.entry) part.entry = scan.entry;
  std::optional<Batch> batch = part.reader ? part.reader() : std::nullopt;
  while (!batch && (part.reader = scan.take_part())) batch = part.reader();
  for (std::size_t i = 0; batch && i < scan.places.size(); ++i)
    duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, scan.places[i]), batch->column(i));
  duckdb_data_chunk_set_size(output, batch ? batch->size() : 0);
} catch (const std::exception& exception) {
  duckdb_function_set_error(info, smuggled(exception).c_str());
}

}  // namespace

Registry::EntryPtr Registry::add(Entry entry) {
  const std::scoped_lock lock(mutex_);
  entry.number = next_number_++;
  const EntryPtr added(std::make_unique<Entry>(std::move(entry)).release(), [this](const Entry* ended) {
    const std::unique_ptr<const Entry> freed_without_the_lock(ended);
    const std::scoped_lock removing(mutex_);
    entries_.erase(ended->number);
  });
  entries_[added->number] = added;
  return added;
}

Registry::EntryPtr Registry::add_scan(TableProviderPtr table, sql::Narrowing narrowing) {
  Entry entry;
  entry.table = std::move(table);
  entry.narrowing = std::move(narrowing);
  return add(std::move(entry));
}

sql::ObjectPtr Registry::add_function(const UserFunction& function, Compute compute_values) {
  Entry entry;
  entry.compute_values = std::move(compute_values);
  entry.compute = function.compute;
  const EntryPtr added = add(std::move(entry));
  sql::Object object = sql::registered_function(
      to_lower(function.name), {added->number, function.shown_name, sql::parse_type(function.returns, 0),
                                function.is_deterministic, function.is_aggregate});
  object.provider = added;
  return shared(std::move(object));
}

Registry::EntryPtr Registry::at(std::int64_t number) {
  const std::scoped_lock lock(mutex_);
  return EntryPtr(entries_.at(number));
}

void Registry::register_in(Database& database) {
  const Handle<duckdb_table_function, duckdb_destroy_table_function> owner(duckdb_create_table_function());
  duckdb_table_function function = owner.get();
  duckdb_table_function_set_name(function, "scan");
  duckdb_table_function_add_parameter(function, logical_type(sql::Kind::int64).get());
  duckdb_table_function_set_extra_info(function, this, nullptr);
  duckdb_table_function_supports_projection_pushdown(function, true);
  duckdb_table_function_set_bind(function, bind);
  duckdb_table_function_set_init(function, begin);
  duckdb_table_function_set_local_init(function, begin_thread);
  duckdb_table_function_set_function(function, read);
  INVARIANT(duckdb_register_table_function(Connection(database).get(), function) == DuckDBSuccess);
}

}  // namespace rowcall::warehouse
