#pragma once

#include "warehouse/streams/checkpoint.h"

// What a stream's steps remember is in tables of the warehouse. Every call throws Error.
namespace rowcall::warehouse {

inline constexpr std::string_view temporary_checkpoints = "temporary/";

std::string state_prefix(const Checkpoint& checkpoint);
// The query must have the stateful steps that its earlier batches had, and the warehouse their state.
void check_states(const StreamContext& context, const Checkpoint& checkpoint, const sql::StreamShape& shape);
// Runs the plan of StreamStep::Verb::remember, in the place of any earlier run for that batch.
void remember(const StreamContext& context, const Checkpoint& checkpoint, const sql::StreamShape& shape,
              const Planned& planned, std::int64_t batch);
// For a new checkpoint: those of streams whose folder was there before.
void forget_earlier_states(const StreamContext& context, const CheckpointFiles& files);
// And those that crashes left long ago.
void forget_temporary(Connection& connection, const std::string& key);

// What the warehouse keeps for a checkpoint goes by its id, which anyone can write into a folder of their own. Throws
// Error if it was last used at another place, unless an administrator runs the stream.
void claim_ledger(const StreamContext& context, const Checkpoint& checkpoint);

}  // namespace rowcall::warehouse
