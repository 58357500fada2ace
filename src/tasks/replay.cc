#include "tasks/replay.h"

#include <fmt/format.h>

#include "base/text.h"
#include "tasks/cluster/session.h"
#include "tasks/confinement.h"
#include "warehouse/journal/track.h"

namespace rowcall::tasks {
namespace {

bool runs_code(const model::Task& task) {
  return std::holds_alternative<model::NotebookTask>(task.action) ||
         std::holds_alternative<model::ScriptTask>(task.action) ||
         std::holds_alternative<model::WheelTask>(task.action);
}

void record(const warehouse::Call& call, const nlohmann::json& request, Context& context, const PathMap& paths) {
  const auto real = [&](const char* kind) {
    std::vector<fs::path> found;
    for (const std::string path : request.at("files").value(kind, nlohmann::json::array()))
      found.push_back(paths.local(path));
    return found;
  };
  context.track->note_files({real("reads"), real("makes"), real("removes"), real("will_change")});
  const std::string& result = request.at("result").get_ref<const std::string&>();
  if (result.size() > warehouse::Journal::result_bytes_max) context.track->give_up(call);
  context.track->record(call, result);
  if (!request.at("target").is_null()) context.warehouse().commit_journal(*context.track, request["target"]);
}

std::shared_ptr<warehouse::Journal> open_journal(Context& context, Cipher& cipher) {
  const Attempt& attempt = context.attempt;
  using Code = warehouse::OwnFiles::Code;
  const Code code = !context.confinement                  ? Code::trusted
                    : context.confinement->writes_volumes ? Code::confined_with_volumes
                                                          : Code::confined;
  const std::string log = attempt.kept_code.folder / fmt::format("files-{:x}", stable_hash(attempt.receipt_key));
  return std::make_shared<warehouse::Journal>(attempt.receipt_key, cipher,
                                              attempt.may_have_begun
                                                  ? context.warehouse().journal_pages(attempt.receipt_key)
                                                  : std::vector<warehouse::JournalPage>(),
                                              warehouse::OwnFiles::Logs{log, log + "-replayed"}, code);
}

}  // namespace

void begin_journal(Context& context, const Facilities& facilities) {
  const Attempt& attempt = context.attempt;
  if (!runs_code(*attempt.task) || attempt.cluster || attempt.receipt_key.empty()) return;
  context.journal = attempt.callers_journal ? attempt.callers_journal : open_journal(context, *facilities.cipher);
  context.track = std::make_shared<warehouse::Track>(*context.journal, attempt.track_name);
  if (attempt.began_without_record && !context.track->is_replaying()) {
    context.outcome.warn(fmt::format(
        "an earlier Rowcall began task '{}' and kept no receipts for it, so what it had written is written again",
        attempt.task->key));
  }
}

void end_journal(Context& context) {
  Outcome& outcome = context.outcome;
  const bool is_first = context.attempt.notebook_depth == 0;
  if (is_first && context.stop.stop_requested() && outcome.error) return;
  try {
    if (context.track) context.track->check_end(outcome.error);
  } catch (const Error& error) {
    const Place place = outcome.error ? outcome.error->place : Place{};
    outcome.error.reset();
    outcome.caught_refusal.reset();
    context.fail({error.problem().code, error.problem().message, place, error.problem().hint});
  }
}

void note_writes(Context& context) {
  const Attempt& attempt = context.attempt;
  Outcome& outcome = context.outcome;
  const bool is_dbt = std::holds_alternative<model::DbtTask>(attempt.task->action);
  const bool has_no_receipts = attempt.cluster || is_dbt;
  if (is_dbt && !attempt.sent_before.empty()) outcome.written = attempt.sent_before;
  try {
    if (context.may_have_receipts && !has_no_receipts)
      outcome.written = context.warehouse().written_under(attempt.receipt_key);
  } catch (const Error& error) {
    outcome.warn("what a failed attempt had written cannot be listed: " + summarize(error.problem()));
  }
  Problem& error = outcome.error.value();
  if (error.code != warehouse::cannot_resume) return;
  const std::vector<Written>& written = has_no_receipts ? attempt.sent_before : outcome.written;
  if (!written.empty())
    error.message += (has_no_receipts ? ". It had sent writes for " : ". It had written ") + describe(written);
  // It outlasts a retry that succeeds.
  outcome.warn(fmt::format("an attempt of task '{}' failed, since {}", attempt.task->key, error.message));
}

Json replay_settings(Context& context) {
  if (!context.track) return nullptr;
  const warehouse::Track& track = *context.track;
  const auto& [live_log, replay_log] = context.journal->file_logs();
  fs::create_directories(live_log.parent_path());
  return {{"seed", track.seed()},
          {"logs", Json::array({live_log.filename(), replay_log.filename()})},
          {"life", context.processes++},
          {"readings", track.is_replaying() ? track.stored_readings() : Json()}};
}

void note_caller(const nlohmann::json& request, Context& context) {
  if (!context.track) return;
  context.track->set_caller(request.value("lane", ""),
                            request.contains("has_threads") && request.at("kind") != "ready");
  if (const auto readings = request.find("readings"); readings != request.end()) context.track->add_readings(*readings);
}

Json answer_for_journal(std::string_view kind, const nlohmann::json& request, Context& context, const PathMap& paths) {
  if (kind == "journal.announce") {
    if (context.cluster != nullptr) context.cluster->announce_write(request.at("target"));
    return nullptr;
  }
  if (!context.track) throw Error("INTERNAL_ERROR", "this attempt has no journal");
  if (kind == "journal.state") return Json::array({context.track->is_replaying(), context.track->seed()});
  const warehouse::Call call = warehouse::call_of(request.at("call").get<std::string>(), request.at("values").dump());
  if (kind == "journal.recall") return context.track->recall(call, request.at("is_made_again")).value_or(Json());
  record(call, request, context, paths);
  return nullptr;
}

}  // namespace rowcall::tasks
