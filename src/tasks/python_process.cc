#include "tasks/python_process.h"

#include "base/json.h"
#include "tasks/confinement.h"
#include "tasks/debugger.h"
#include "tasks/python_requests.h"
#include "tasks/refusals.h"
#include "tasks/replay.h"
#include "tasks/stream_requests.h"

namespace rowcall::tasks {
namespace {

using Request = nlohmann::json;

void send_step(Worker& worker, const Json& step) { worker.send("A" + to_text(step)); }

}  // namespace

PythonProcess::PythonProcess(Parents& parents, const Launch& launch, Transcript& transcript,
                             const std::stop_token& stop, Context* context)
    : worker_(parents, launch.interpreter, launch.loads_spark, transcript, stop, environment_block(launch.environment)),
      transcript_(transcript),
      context_(context),
      notebook_(launch.notebook) {
  // Variables and paths are bytes, not always text, so they do not go into JSON.
  worker_.send("P" + environment_block(launch.environment));
  worker_.send("P" + launch.folder.string());
  KeptCode kept = context != nullptr ? context->attempt.kept_code : KeptCode{};
  if (context != nullptr && context->confinement) kept.folder = context->confinement->kept_folder;
  worker_.send("P" + kept.folder.string());
  send_step(worker_, {{"step", "enter"},
                      {"kept_since_ms", kept.since},
                      {"debugger", context != nullptr ? debugger_settings(*context) : Json()},
                      {"replay", context != nullptr ? replay_settings(*context) : Json()}});
  await_step();
  if (launch.memory_limit_mib > 0) worker_.limit_memory(launch.memory_limit_mib);
  if (context == nullptr) return;
  // Set before Python was restarted.
  for (const auto& [name, value] : context->outcome.values) value_bytes_ += value.size();
}

bool PythonProcess::run_cell(const PythonCell& python) {
  if (const auto& query = python.sql_result) {
    Json arguments = Json::object();
    for (const auto& [name, argument] : query->named) arguments[name] = argument.text.value();
    send_step(worker_, {{"step", "sql_result"}, {"query", query->text}, {"arguments", arguments}});
    await_step();
  }
  const model::Code& code = python.cell.code;
  send_step(worker_, {{"step", "cell"},
                      {"language", python.cell.language},
                      {"source", code.text},
                      {"file", code.origin.file},
                      {"line", code.origin.line},
                      {"follows_sql", python.follows_sql}});
  return await_step();
}

void PythonProcess::run_script(const model::Code& script, const std::vector<std::string>& arguments) {
  send_step(worker_,
            {{"step", "script"}, {"source", script.text}, {"file", script.origin.file}, {"arguments", arguments}});
  await_step();
}

void PythonProcess::run_entry_point(const model::WheelTask& wheel, const std::vector<std::string>& arguments) {
  send_step(
      worker_,
      {{"step", "entry_point"}, {"package", wheel.package}, {"name", wheel.entry_point}, {"arguments", arguments}});
  await_step();
}

void PythonProcess::run_command(const std::vector<std::string>& command) {
  send_step(worker_, {{"step", "command"}, {"command", command}});
  await_step();
}

void PythonProcess::create_environment(const fs::path& folder) {
  send_step(worker_, {{"step", "create_environment"}, {"folder", folder.string()}});
  await_step();
}

void PythonProcess::finish() {
  if (!is_ready_) return;
  if (context_ != nullptr && (context_->streams != nullptr || context_->cluster != nullptr)) {
    send_step(worker_, {{"step", "end_streams"}, {"stops", context_->outcome.error.has_value()}});
    try {
      await_step();
    } catch (const Error& error) {
      if (!is_ready_) throw;
      context_->fail(error.problem());
    }
  }
  send_step(worker_, {{"step", "finish"}});
  await_step();
}

bool PythonProcess::await_step() {
  is_ready_ = false;
  Request request;
  while (true) {
    request = Request::parse(worker_.receive());
    const std::string kind = request.at("kind");
    if (context_ != nullptr) {
      note_caller(request, *context_);
      enter_callers_stream(request, *context_);
    }
    if (kind == "ready") break;
    worker_.send(reply_to(kind, request, {worker_, arrow_, context_, notebook_, value_bytes_}));
  }
  is_ready_ = true;
  used_spark_ = request.at("used_spark");
  if (context_ != nullptr) {
    for (const std::string warning : request.value("warnings", Request::array())) context_->outcome.warn(warning);
    for (const Request& met : request.value("refusals", Request::array())) {
      note_refusal(context_->attempt, context_->outcome,
                   {met.at("code"), met.at("message"), {met.at("file"), met.at("line")}, met.at("hint")});
    }
  }
  if (const auto failure = request.find("failure"); failure != request.end()) {
    transcript_.fail(failure->at("traceback"));
    throw Error(failure->at("code"), failure->at("message"), {failure->at("file"), failure->at("line")},
                failure->at("hint"));
  }
  const auto result = request.contains("result") ? std::optional(request["result"].get<std::string>()) : std::nullopt;
  if (result && result->size() > limits::output_bytes)
    throw too_large("the notebook's exit value is", limits::output_bytes);
  if (result && context_ != nullptr) context_->outcome.output.result = result;
  return !result;
}

}  // namespace rowcall::tasks
