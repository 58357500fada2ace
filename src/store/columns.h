#pragma once

#include <string>
#include <string_view>

#include "model/references.h"
#include "store/database.h"
#include "store/records.h"

// How records lie in columns, for the store's own files. The lists are macros because statements must be literals.
#define PROGRESS_COLUMNS(t) \
  t "state, " t "attempts, " t "retries, " t "recoveries, " t "keeps_child, " t "due, " t "start_time, " t "end_time"
#define ATTEMPT_COLUMNS                                                                                         \
  "a.id, a.number, a.pass, a.state, a.start_time, a.end_time, a.child_run_id, a.list_id, a.result, a.written, " \
  "a.is_canceled, a.is_unrecorded, a.error_code, a.error_message, a.error_place, "                              \
  "coalesce(a.error_pattern, '')"

namespace rowcall::store {

engine::Progress read_progress(Rows& rows);
// Nothing for the missing side of a join. These must be the row's last columns.
std::optional<AttemptRecord> read_attempt(Rows& rows);

// Values that are kept as JSON in one column.
std::optional<std::string> encode(const std::optional<std::vector<model::JobId>>& ids);
std::string encode(const TextMap& map);
std::string encode(const Origin& origin);
std::string encode(const RunRequest& request);
std::string encode(const model::Arguments& arguments);
std::string encode(const std::vector<Written>& written);
void decode(std::string_view text, std::vector<Written>& written);
void decode(std::string_view text, TextMap& map);
void decode(std::string_view text, Origin& origin);
void decode(std::string_view text, RunRequest& request);
void decode(std::string_view text, model::Arguments& arguments);

}  // namespace rowcall::store
