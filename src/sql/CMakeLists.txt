find_library(RE2_LIBRARY re2 REQUIRED)
rowcall_folder(sql base ${RE2_LIBRARY})
target_compile_definitions(sql_test PRIVATE SQL_MANUAL="${PROJECT_SOURCE_DIR}/docs/sql.md")
