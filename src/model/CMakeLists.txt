rowcall_folder(model base)

rowcall_fuzzer(cron base cron_fuzzer_main.cc cron.cc)
rowcall_fuzzer(references base references_fuzzer_main.cc references.cc reference_syntax.cc reference_time.cc job.cc)
