find_package(OpenSSL REQUIRED)
rowcall_folder(service bundle store tasks OpenSSL::SSL)

# Each folder, with those before it that it may use. It may also use what they may. They are one library, and their
# includes are checked, since a library and a test program for each would slow the build.
set(folders
    home:
    storage:home
    access:storage
    jobs:access
    views:storage
    inputs:storage
    repair:storage
    notifications:storage
    triggers:storage
    system_tables:views,access
    warehouses:jobs,system_tables
    previews:inputs,repair,warehouses
    runs:inputs,repair,notifications,warehouses
    saved:triggers,warehouses
    scheduling:runs,saved
    backup:saved)
set(checker ${PROJECT_SOURCE_DIR}/tools/service_includes.py)
file(GLOB_RECURSE checked CONFIGURE_DEPENDS *.h *.cc ../api/*.h ../api/*.cc ../cli/*.h ../cli/*.cc)
add_custom_command(
  OUTPUT includes.stamp
  COMMAND ${ROWCALL_PYTHON} -I ${checker} ${PROJECT_SOURCE_DIR}/src ${folders}
  COMMAND ${CMAKE_COMMAND} -E touch includes.stamp
  DEPENDS ${checker} ${checked} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Checking the service's includes")
add_custom_target(service_includes DEPENDS includes.stamp)
add_dependencies(service service_includes)
