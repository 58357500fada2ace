rowcall_folder(service bundle store tasks)
