find_package(yaml-cpp CONFIG REQUIRED)
rowcall_folder(bundle model sql yaml-cpp::yaml-cpp)

add_executable(yaml_floor EXCLUDE_FROM_ALL yaml_floor_main.cc)
target_link_libraries(yaml_floor PRIVATE yaml-cpp::yaml-cpp)
set_target_properties(yaml_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(benchmarks yaml_floor)
