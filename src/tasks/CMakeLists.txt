rowcall_folder(tasks model warehouse)

# Rowcall's own interpreter is the one of the environment that it was built in.
find_program(ROWCALL_PYTHON python3 REQUIRED)
file(CREATE_LINK ${ROWCALL_PYTHON} ${PROJECT_BINARY_DIR}/python3 SYMBOLIC)

# The executable looks for python/ beside itself.
file(GLOB_RECURSE python_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/*.py)
add_custom_command(
  OUTPUT python.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${PROJECT_BINARY_DIR}/python
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python
  # Workers write no bytecode, so each start would compile these again. A package does not keep files' times.
  COMMAND ${ROWCALL_PYTHON} -I -m compileall -q --invalidation-mode checked-hash ${PROJECT_BINARY_DIR}/python
  COMMAND ${CMAKE_COMMAND} -E touch python.stamp
  DEPENDS ${python_sources}
  COMMENT "Copying python/")
add_custom_target(python_copy DEPENDS python.stamp)
add_dependencies(tasks python_copy)

# These are loaded into other programs, so they must need nothing but the C library, not even a sanitizer's runtime.
foreach(name paths forking)
  add_library(rowcall_${name} MODULE ../preload/${name}.cc)
  target_compile_options(rowcall_${name} PRIVATE -fno-sanitize=all -fno-exceptions -fno-rtti)
  target_link_options(rowcall_${name} PRIVATE -fno-sanitize=all -static-libgcc -Wl,-z,defs)
  set_target_properties(rowcall_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(tasks rowcall_${name})
endforeach()
target_link_options(rowcall_paths PRIVATE -nostdlib++)
target_compile_options(rowcall_forking PRIVATE -fvisibility=hidden)
# Bound at once, so that no worker looks a symbol up again.
target_link_options(rowcall_forking PRIVATE -static-libstdc++ -Wl,--exclude-libs,ALL,--gc-sections,-z,now)

add_library(synced_copies MODULE EXCLUDE_FROM_ALL ../preload/synced_copies.cc)
target_compile_options(synced_copies PRIVATE -fno-sanitize=all)
target_link_options(synced_copies PRIVATE -fno-sanitize=all)
set_target_properties(synced_copies PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
