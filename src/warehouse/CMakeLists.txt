find_library(DUCKDB_LIBRARY duckdb REQUIRED)
rowcall_folder(warehouse sql ${DUCKDB_LIBRARY})
target_compile_definitions(warehouse_test PRIVATE SPARK_CASES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/testing/spark")

add_executable(duckdb_floor EXCLUDE_FROM_ALL duckdb_floor_main.cc)
target_link_libraries(duckdb_floor PRIVATE warehouse)
set_target_properties(duckdb_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(benchmarks duckdb_floor)
