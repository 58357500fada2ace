find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
rowcall_folder(base absl::time fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads
               ${UTF8PROC_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
