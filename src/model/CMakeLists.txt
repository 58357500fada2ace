rowcall_folder(model base)
