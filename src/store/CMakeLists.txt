find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
rowcall_folder(store engine ${SQLITE_LIBRARY})
