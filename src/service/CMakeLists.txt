find_package(OpenSSL REQUIRED)
rowcall_folder(service bundle store tasks OpenSSL::SSL)
