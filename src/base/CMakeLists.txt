find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
rowcall_folder(base absl::time fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads
               ${RE2_LIBRARY} ${UTF8PROC_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})

# A target of libFuzzer's, for `./dev test fuzz`. It compiles only the files named, since sanitizers make a build slow.
function(rowcall_fuzzer name library)
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(${name}_fuzzer PRIVATE -O1)
  target_link_libraries(${name}_fuzzer PRIVATE ${library} -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()
