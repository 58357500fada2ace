find_library(RE2_LIBRARY re2 REQUIRED)
rowcall_folder(sql base ${RE2_LIBRARY})
