rowcall_folder(sql base)
