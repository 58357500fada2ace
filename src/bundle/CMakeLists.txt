find_package(yaml-cpp CONFIG REQUIRED)
rowcall_folder(bundle model sql yaml-cpp::yaml-cpp)
