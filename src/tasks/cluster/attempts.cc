#include "tasks/cluster/attempts.h"

#include <fmt/format.h>

#include "base/secrecy.h"
#include "tasks/cluster/rows.h"
#include "tasks/cluster/session.h"
#include "tasks/cluster/statements.h"
#include "tasks/settings.h"
#include "warehouse/journal/journal.h"

namespace rowcall::tasks {
namespace {

Json begin_statement(const nlohmann::json& request, Context& context) {
  using Wait = ClusterSession::Wait;
  const std::string text = request.at("text");
  const nlohmann::json& named = request.at("target");
  const auto target = !named.is_null() ? std::optional(named.get<std::string>())
                      : text.empty()   ? std::nullopt
                                       : target_of(text);
  const Wait wait = context.cluster->has_statement_in_flight() ? Wait::no : Wait::yes;
  const auto ticket = context.cluster->begin_statement(target, wait, context.stop);
  return ticket ? Json(*ticket) : Json();
}

Error unresumable() {
  return {std::string(warehouse::cannot_resume),
          "it was interrupted after it may have written on a cluster, which keeps no receipts, so it is not sent again",
          {},
          "look at its tables; a retry or a repair starts from the top"};
}

void show(const nlohmann::json& request, Transcript& transcript) {
  TableSink shown(transcript.room_for_rows());
  const ClusterRows rows(request.at("columns"), shown.sink);
  for (const nlohmann::json& batch : request.at("batches"))
    rows.add(from_base64(batch.get_ref<const std::string&>()).value());
  shown.table->cut = shown.table->cut || request.at("is_cut");
  transcript.show(*std::move(shown.table));
}

}  // namespace

void join_cluster(Context& context, Clusters& clusters) {
  const Attempt& attempt = context.attempt;
  // A warning outlasts a retry that succeeds, and code that catches the error.
  const auto warn = [&context](const std::string& what) {
    const Attempt& own = context.attempt;
    context.outcome.warnings.push_back(
        fmt::format("{} on warehouse '{}': {}", own.tags.back(), own.cluster->name, what));
  };
  const auto before_write = [&attempt](const std::string& target) {
    if (attempt.began_without_record) throw unresumable();
    if (attempt.note_sent) attempt.note_sent(target);
  };
  const auto on_write_in_doubt = [warn](const std::string& cause) {
    warn(fmt::format("the outcome of a write is unknown, and a retry or repair sends it again: {}", cause));
  };
  if (!attempt.sent_before.empty() && context.stop.stop_requested())
    warn("it was cut off and then cancelled, so the outcome of any write that it had sent is unknown");
  auto session = std::make_unique<ClusterSession>(
      clusters, attempt.cluster,
      ClusterSession::Options{attempt.tags, attempt.lineage, attempt.read_only, before_write, on_write_in_doubt,
                              context.cluster_settings});
  context.note_secret(session->target().at("token").get_ref<const std::string&>());
  context.cluster = session.get();
  context.use(std::move(session));
  if (attempt.notebook_depth == 0) context.cluster->release_lost();  // A called notebook shares its caller's lineage.
  if (!attempt.sent_before.empty()) throw unresumable();
}

Json answer_for_cluster(const std::string& kind, const nlohmann::json& request, Context& context) {
  if (context.cluster == nullptr) throw Error("INTERNAL_ERROR", "this attempt has no cluster");
  ClusterSession& session = *context.cluster;
  const TextMap& catalogs = session.cluster().catalogs;
  if (kind == "cluster.target") return session.target();
  if (kind == "cluster.open") return session.open(context.stop).at("server_session_id");
  if (kind == "cluster.begin") return begin_statement(request, context);
  if (kind == "cluster.name") return map_catalog(request.at("name").get<std::string>(), request.at("parts"), catalogs);
  if (kind == "cluster.adapt") {
    const std::string text =
        paste_values(request.at("text").get<std::string>(), {"", 1, 1}, WrittenIn::python, context);
    return adapt_statement(text, catalogs, request.at("values").get<TextMap>());
  }
  if (kind == "cluster.room") {
    const warehouse::RowLimit room = context.transcript.room_for_rows();
    return {{"rows", room.rows}, {"bytes", room.bytes}};
  }
  if (kind == "cluster.show") {
    show(request, context.transcript);
  } else {
    const nlohmann::json& doubt = request.at("doubt");
    session.end_statement(request.at("ticket"),
                          doubt.is_null() ? std::nullopt : std::optional(doubt.get<std::string>()));
  }
  return nullptr;
}

}  // namespace rowcall::tasks
