find_package(OpenSSL REQUIRED)
set(common_headers <nlohmann/json.hpp>)
rowcall_folder(service bundle store tasks OpenSSL::SSL)
