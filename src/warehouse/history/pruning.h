#pragma once

#include "warehouse/storage.h"

// Frees what tables' histories no longer need to keep. Call these with no lock held. They give whether room was freed.
namespace rowcall::warehouse {

// Of every table, by its own retention. What is busy is left for the next time, and it never throws Error.
bool prune_expired(Storage& storage, const Storage::Lease& lease, const std::stop_token& stop);
bool vacuum_tables(Storage& storage, const Storage::Lease& lease, const sql::Plan::Vacuum& vacuum,
                   const std::stop_token& stop);

}  // namespace rowcall::warehouse
