#pragma once

#include "warehouse/writing.h"

namespace rowcall::warehouse {

// Once a plan's steps have run on the connection, writes the files and commits to the folder's log, and then to the
// warehouse. Gives false, with nothing changed, if another writer's commit means that it must be planned again.
bool commit_to_folder(Writing& writing, Connection& connection, const std::stop_token& stop);

}  // namespace rowcall::warehouse
