rowcall_folder(tasks model warehouse)
