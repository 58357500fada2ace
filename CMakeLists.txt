cmake_minimum_required(VERSION 3.29)
project(rowcall VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(ROWCALL_SANITIZERS "" CACHE STRING "A value for -fsanitize, such as address,undefined")
# Designated initializers leave out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# Spark rounds after each operation.
add_compile_options(-ffp-contract=off)
if(ROWCALL_SANITIZERS)
  add_compile_options(-O0 -g1 -fsanitize=${ROWCALL_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ROWCALL_SANITIZERS})
else()
  add_compile_options(-O2)
  # Less inlining, for code that mostly waits. It builds faster.
  set(cold_code_options "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm -inline-threshold=25>")
endif()

find_package(GTest CONFIG REQUIRED)
enable_testing()
add_custom_target(cpp_tests)
add_custom_target(benchmarks)

# So that the compiler's cache serves a clone in another folder.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp -Xclang -fno-validate-pch>")

# A precompiled header holds its checkout's path. ccache is given a sum to go by instead, so that clones share results.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/base/precompiled.h)
function(precompile target)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  file(SHA256 ${PROJECT_SOURCE_DIR}/src/base/precompiled.h sum)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx)
  file(WRITE ${header}.pch.sum "${ARGN} ${sum}")
  file(WRITE ${header}.gch.sum "${ARGN} ${sum}")
  string(MD5 checkout ${PROJECT_BINARY_DIR}) # The header itself must not be shared.
  set_source_files_properties(${header}.cxx PROPERTIES COMPILE_FLAGS -frandom-seed=${checkout})
endfunction()

# Makes the current folder a library that may use only the libraries named. Its tests link all of it against just
# those, so a use of any other folder fails to link. Files named *_test.cc, or under testing/, are its tests.
function(rowcall_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc testing/*.cc)
  file(GLOB_RECURSE programs CONFIGURE_DEPENDS main.cc *_main.cc)
  list(REMOVE_ITEM sources ${tests} ${programs})
  if(NOT sources)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(name STREQUAL base)
    precompile(base <base/precompiled.h>)
  else()
    target_precompile_headers(${name} REUSE_FROM base)
  endif()
  if(tests)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    target_compile_options(${name}_test PRIVATE -O0) # Tests compile three times as fast.
    target_link_libraries(${name}_test PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${name}> GTest::gmock GTest::gtest_main)
    precompile(${name}_test <gmock/gmock.h> <filesystem> <fmt/format.h>)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    add_dependencies(cpp_tests ${name}_test)
  endif()
endfunction()

foreach(folder base model engine store sql bundle warehouse tasks service api cli floors)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(web src/web) # Vite empties build/web.
add_subdirectory(packaging)
