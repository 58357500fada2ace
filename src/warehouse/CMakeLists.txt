find_library(DUCKDB_LIBRARY duckdb REQUIRED)
rowcall_folder(warehouse sql ${DUCKDB_LIBRARY})
