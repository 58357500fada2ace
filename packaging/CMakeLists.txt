# The layout of the conda package. The executable finds all its parts beside itself, and its libraries one folder up.
set(own lib/rowcall)
install(PROGRAMS $<TARGET_FILE:rowcall> $<TARGET_FILE:rowcall_paths> $<TARGET_FILE:rowcall_forking>
        $<TARGET_FILE:rowcall_orc> ${PROJECT_BINARY_DIR}/librowcall_lake.so ${DUCKDB_LIBRARY} DESTINATION ${own})
cmake_path(REPLACE_FILENAME DUCKDB_LIBRARY LICENSE OUTPUT_VARIABLE duckdb_licence)
install(FILES ${duckdb_licence} DESTINATION share/doc/rowcall RENAME LICENSE.duckdb)
cmake_path(REPLACE_FILENAME NANOARROW_LIBRARY LICENSE OUTPUT_VARIABLE nanoarrow_licence)
install(FILES ${nanoarrow_licence} DESTINATION share/doc/rowcall RENAME LICENSE.nanoarrow)
install(DIRECTORY ${PROJECT_BINARY_DIR}/python ${PROJECT_BINARY_DIR}/web ${PROJECT_BINARY_DIR}/examples
        DESTINATION ${own})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION share/doc/rowcall)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/rowcall
        PATTERN __pycache__ EXCLUDE)

install(CODE [[
  function(link target name)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/${folder})
    file(CREATE_LINK ${target} ${CMAKE_INSTALL_PREFIX}/${name} SYMBOLIC)
  endfunction()
  function(keep_output name)
    execute_process(COMMAND $<TARGET_FILE:rowcall> ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE ${CMAKE_INSTALL_PREFIX}/share/${name} "${text}")
  endfunction()

  link(../lib/rowcall/rowcall bin/rowcall)
  link(../../bin/python3 lib/rowcall/python3)
  keep_output(man/man1/rowcall.1 manual)
  keep_output(bash-completion/completions/rowcall completions bash)
  keep_output(zsh/site-functions/_rowcall completions zsh)
  keep_output(fish/vendor_completions.d/rowcall.fish completions fish)
]])
