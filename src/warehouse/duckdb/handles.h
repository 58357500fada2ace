#pragma once

#include <memory>

#include <duckdb.h>

namespace rowcall::warehouse {

template <typename Pointer, void (*Destroy)(Pointer*)>
struct Destroyer {
  void operator()(Pointer pointer) const { Destroy(&pointer); }
};

// Owns one of DuckDB's objects.
template <typename Pointer, void (*Destroy)(Pointer*)>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroyer<Pointer, Destroy>>;

using TypeHandle = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using Chunk = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using Prepared = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;

// For the objects of ours that DuckDB owns.
template <typename Object>
void delete_as(void* object) {
  delete static_cast<Object*>(object);
}

}  // namespace rowcall::warehouse
