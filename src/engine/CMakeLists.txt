rowcall_folder(engine model)
