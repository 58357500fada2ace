find_package(OpenSSL REQUIRED)
find_library(THRIFT_LIBRARY thrift REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_program(THRIFT_COMPILER thrift REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/hive)
set(hive_sources ${generated}/cli_service_types.cpp ${generated}/TCLIService.cpp)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${hive_sources} DEPENDS thrift/cli_service.thrift
  COMMAND ${THRIFT_COMPILER} -nowarn -out ${generated} --gen cpp:no_skeleton,moveable_types,no_default_operators
    ${CMAKE_CURRENT_SOURCE_DIR}/thrift/cli_service.thrift)
add_library(hive STATIC ${hive_sources})
target_compile_options(hive PRIVATE -w ${cold_code_options})
target_include_directories(hive SYSTEM PUBLIC ${generated})
target_link_libraries(hive PUBLIC ${THRIFT_LIBRARY} base)

rowcall_folder(api service hive OpenSSL::SSL ${LZ4_LIBRARY})
target_compile_options(api PRIVATE ${cold_code_options})
set_source_files_properties(results/arrow_encoding.cc PROPERTIES COMPILE_OPTIONS "-isystem${NANOARROW_HEADERS}")
