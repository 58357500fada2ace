find_package(OpenSSL REQUIRED)
rowcall_folder(api service OpenSSL::SSL)
