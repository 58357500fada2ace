rowcall_folder(cli service)
