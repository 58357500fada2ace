#include "tasks/stream_requests.h"

#include <fmt/format.h>

#include "model/compute.h"
#include "warehouse/streams/session_streams.h"
#include "warehouse/streams/state.h"

namespace rowcall::tasks {
namespace {

using Trigger = warehouse::StreamDefinition::Trigger;

// Serverless compute takes only streams that end, and have a checkpoint.
void check_is_portable(const warehouse::StreamDefinition& stream, Context& context) {
  const model::Task& task = *context.attempt.task;
  const char* fault = stream.trigger == Trigger::repeating ? "has no trigger availableNow or once"
                      : stream.is_temporary                ? "has no checkpointLocation"
                                                           : nullptr;
  if (fault == nullptr || model::runs_on_cluster(task)) return;
  const std::string message = fmt::format("serverless compute would refuse the stream to {} in task '{}', which {}",
                                          stream.sink.shown, task.key, fault);
  if (context.attempt.strict) throw Error("NOT_PORTABLE", message);
  context.outcome.warn(message);
}

void define(const nlohmann::json& request, Context& context) {
  const std::string trigger = request.at("trigger");
  const std::string checkpoint = request.at("checkpoint");
  const warehouse::StreamDefinition definition{
      .name = request.at("name"),
      .checkpoint = checkpoint,
      .key = fmt::format("{}{}", warehouse::temporary_checkpoints, request.at("run_id").get<std::string>()),
      .is_temporary = checkpoint.empty(),
      .sink = {request.at("sink"), request.at("sink_table"), request.at("sink_folder")},
      .is_complete = request.at("mode") == "complete",
      .updates = request.at("mode") == "update",
      .trigger = trigger == "available_now" ? Trigger::available_now
                 : trigger == "once"        ? Trigger::once
                                            : Trigger::repeating};
  check_is_portable(definition, context);
  context.streams = context.session().streams();
  context.streams->define(definition);
}

}  // namespace

Json answer_for_streams(std::string_view kind, const nlohmann::json& request, Context& context,
                        const std::stop_token& stop) {
  if (kind == "stream.define") {
    define(request, context);
    return nullptr;
  }
  if (kind == "stream.show") {
    context.transcript.show(model::Displayed{"value", request.at("line")});
    return nullptr;
  }
  if (context.streams == nullptr) throw Error("INTERNAL_ERROR", "this attempt has no stream");
  warehouse::SessionStreams& streams = *context.streams;
  const Finally noting([&] {
    for (std::string& note : streams.take_notes()) context.outcome.warn(std::move(note));
  });
  const std::string name = request.at("name");
  if (kind == "stream.start") return streams.start(name, stop);
  if (kind == "stream.next") return streams.next(name, request.at("round"), request.at("may_wait"), stop);
  return kind == "stream.end_batch" ? streams.end_batch(name, request.at("batch"), stop) : streams.stop(name, stop);
}

void enter_callers_stream(const nlohmann::json& request, Context& context) {
  if (context.streams != nullptr) context.streams->enter(request.value("stream", ""));
}

}  // namespace rowcall::tasks
