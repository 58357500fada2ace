find_library(DUCKDB_LIBRARY duckdb REQUIRED)
rowcall_folder(warehouse sql ${DUCKDB_LIBRARY})
target_compile_definitions(warehouse_test PRIVATE SPARK_CASES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/testing/spark")
