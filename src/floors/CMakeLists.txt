# Bare programs that the benchmarks run beside Rowcall.
find_package(yaml-cpp CONFIG REQUIRED)
function(floor name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}_main.cc)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(benchmarks ${name})
endfunction()

floor(duckdb_floor warehouse)
floor(loop_floor warehouse)
floor(yaml_floor yaml-cpp::yaml-cpp)
