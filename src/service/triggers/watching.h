#pragma once

#include "model/triggers.h"
#include "service/service.h"

// What file and table triggers look at. A mark is text that changes when its file or table does.
namespace rowcall::service {

inline constexpr std::size_t watched_files_max = 100'000;

fs::path watched_folder(const Home& home, const fs::path& project, const model::Trigger& trigger);
// By path inside the watched folder; nothing if there is no such folder. Throws Error.
std::optional<TextMap> file_marks(const Home& home, const fs::path& project, const model::Trigger& trigger);

// By name, for every watched table. Call it with `job_edits` held.
TextMap table_marks(Service& service);
warehouse::TableVersion version_in(std::string_view mark);
// Has the warehouse watch the stored triggers' tables and these, and no others. Call it with `job_edits` held.
void watch_tables(Service& service, std::set<std::string> more = {});

}  // namespace rowcall::service
