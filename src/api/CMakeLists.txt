find_package(OpenSSL REQUIRED)
rowcall_folder(api service OpenSSL::SSL)
target_compile_options(api PRIVATE ${cold_code_options})
