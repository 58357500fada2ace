#include "warehouse/streams/state.h"

#include <fmt/format.h>

#include "base/text.h"
#include "sql/plan/literals.h"
#include "warehouse/planned_query.h"

namespace rowcall::warehouse {
namespace {

Json types_of(const sql::StreamShape& shape) {
  Json types = Json::array();
  for (const std::vector<sql::Type>& state : shape.states)
    types.push_back(sql::mapped(state, [](const sql::Type& type) { return to_string(type); }));
  return types;
}

Json stored_state(const StreamContext& context, const Checkpoint& checkpoint) {
  return parse_json(checkpoint.ledger().read(context, state_file).value_or("null"));
}

}  // namespace

std::string state_prefix(const Checkpoint& checkpoint) {
  return fmt::format("s{:016x}_", stable_hash(checkpoint.id()));
}

void check_states(const StreamContext& context, const Checkpoint& checkpoint, const sql::StreamShape& shape) {
  if (checkpoint.last_ended() < 0) return;
  const Json stored = stored_state(context, checkpoint);
  if (stored.is_null() ? shape.states.empty()
                       : stored["types"] == types_of(shape) && stored["batch"] >= checkpoint.last_ended())
    return;
  throw Error(
      "STREAMING_STATEFUL_OPERATOR_NOT_MATCH_IN_STATE_METADATA",
      fmt::format(
          "This warehouse lacks what the stream's aggregates or dropDuplicates need of the earlier batches of {}.",
          checkpoint.files().shown()),
      {},
      checkpoint.files().folder()
          ? "They have changed, or another home ran those batches. Start a new stream, with another checkpoint."
          : "They have changed. REFRESH STREAMING TABLE with FULL starts afresh.");
}

void remember(const StreamContext& context, const Checkpoint& checkpoint, const sql::StreamShape& shape,
              const Planned& planned, std::int64_t batch) {
  const auto steps = sql::mapped(
      planned.plan->steps, [&](const sql::NodePtr& step) { return Runnable(context.lease, planned, step, false); });
  const Json stored = stored_state(context, checkpoint);
  std::vector<std::string> tables;
  context.transact([&](Connection& connection) {
    for (const std::string old : batch == 0 && !stored.is_null() ? stored["tables"] : Json::array())
      connection.run("DROP TABLE " + old);
    for (const std::vector<sql::Type>& types : shape.states) {
      const std::string& table = tables.emplace_back(state_prefix(checkpoint) + std::to_string(tables.size()));
      std::string columns;
      for (std::size_t i = 0; i < types.size(); ++i) columns += fmt::format("c{} {}, ", i, storage_type(types[i]));
      connection.run(batch == 0 ? fmt::format("CREATE TABLE {} ({}added BIGINT)", table, columns)
                                : fmt::format("DELETE FROM {} WHERE added >= {}", table, batch));
    }
    for (const Runnable& step : steps) connection.run(step.printed, context.stop);
    const Json state{
        {"place", checkpoint.files().identity()}, {"batch", batch}, {"types", types_of(shape)}, {"tables", tables}};
    checkpoint.ledger().write(connection, state_file, to_text(state));
  });
}

void claim_ledger(const StreamContext& context, const Checkpoint& checkpoint) {
  constexpr const char* place_note = "place";
  const Actor actor = context.storage.actor(context.options.principal);
  if (actor.team->is_one_person()) return;
  const std::string place = checkpoint.files().identity();
  const std::optional<std::string> noted = checkpoint.ledger().read(context, place_note);
  if (noted == place) return;
  const Json state = stored_state(context, checkpoint);
  if (!actor.is_admin() && (noted || (!state.is_null() && state["place"] != place)))
    throw only_for_admins("run a stream from a checkpoint that was copied or moved");
  checkpoint.ledger().write(context, place_note, place, true);
}

void forget_earlier_states(const StreamContext& context, const CheckpointFiles& files) {
  const std::string start = to_text({{"place", files.identity()}});
  forget_checkpoints(context, fmt::format("name = '{}' AND starts_with(content, {})", state_file,
                                          sql::string_sql(start.substr(0, start.size() - 1))));
}

void forget_temporary(Connection& connection, const std::string& key) {
  constexpr Millis kept = Millis{30} * 24 * 3600 * 1000;
  forget_checkpoints(connection,
                     fmt::format("owner = {} OR owner IN (SELECT owner FROM checkpoints WHERE starts_with(owner, '{}') "
                                 "GROUP BY owner HAVING max(time) < {})",
                                 sql::string_sql(key), temporary_checkpoints, now_ms() - kept));
}

}  // namespace rowcall::warehouse
