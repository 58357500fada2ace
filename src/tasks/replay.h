#pragma once

#include "base/json.h"
#include "tasks/context.h"
#include "tasks/facilities.h"
#include "tasks/path_map.h"

// An attempt of a notebook, script or wheel keeps a journal, by which it goes on after a crash without writing twice.
// warehouse/journal has the journal, and python/rowcall_worker/replay the worker's side.
namespace rowcall::tasks {

// Gives the context its track. Throws Error if what was stored cannot be replayed.
void begin_journal(Context& context, const Facilities& facilities);
// Fails the attempt if its replay broke off, whatever the code made of that.
void end_journal(Context& context);
// For an attempt of any type that has failed.
void note_writes(Context& context);

// For the "enter" step of a new process: null if there is no journal.
Json replay_settings(Context& context);
// Call it with each of the worker's requests.
void note_caller(const nlohmann::json& request, Context& context);
// For the worker's "journal." requests. Throws Error, or warehouse::NotItsTurn.
Json answer_for_journal(std::string_view kind, const nlohmann::json& request, Context& context, const PathMap& paths);

}  // namespace rowcall::tasks
