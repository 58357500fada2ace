find_package(CLI11 CONFIG REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)
# A small statement spends a fifth of its time in the C library's allocator.
find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
rowcall_folder(cli api service CLI11::CLI11 ${EDIT_LIBRARY} ${JEMALLOC_LIBRARY})
set_source_files_properties(options.cc warehouse_commands.cc
                            PROPERTIES COMPILE_DEFINITIONS ROWCALL_VERSION="${PROJECT_VERSION}")

add_executable(rowcall main.cc)
target_link_libraries(rowcall PRIVATE cli)
set_target_properties(rowcall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(cli PRIVATE ${cold_code_options})
