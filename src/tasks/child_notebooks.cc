#include "tasks/child_notebooks.h"

#include <atomic>
#include <thread>

#include <fmt/format.h>

#include "base/pause.h"
#include "model/notebook_includes.h"
#include "tasks/confinement.h"
#include "tasks/debugger.h"
#include "tasks/kept_code.h"
#include "tasks/refusals.h"
#include "warehouse/journal/track.h"
#include "warehouse/stored_forms.h"

namespace rowcall::tasks {
namespace {

constexpr int depth_max = 8;
constexpr std::string_view run_call = "dbutils.notebook.run";

warehouse::Call end_of(int number) { return warehouse::call_of(run_call, std::to_string(number)); }

model::NotebookTask load(const PathMap& paths, const fs::path& from, const std::string& path, Context& context) {
  const auto read_code = [&](const fs::path& file) {
    return model::Code{read_kept_code(file, context.attempt.kept_code, context.outcome), {file, 1, 1}};
  };
  const auto find = [&](const fs::path& start, const std::string& written) {
    const auto found = paths.find_notebook(start, written, context.attempt.kept_code);
    return found && (!context.confinement || context.confinement->holds_code(*found)) ? found : std::nullopt;
  };
  const auto file = find(from, path);
  if (!file) {
    throw Error("FILE_NOT_FOUND", fmt::format("dbutils.notebook.run finds no notebook '{}'", path), {},
                "a relative path starts at the calling notebook");
  }
  model::NotebookTask notebook{paths.reported_path(*file), read_code(*file)};
  model::gather_included(notebook, [&](const fs::path& including, const std::string& written) {
    const auto included = find(including, written);
    return included ? std::optional(read_code(*included)) : std::nullopt;
  });
  return notebook;
}

fs::path file_of(const Attempt& attempt) {
  const auto& action = attempt.task->action;
  if (const auto* notebook = std::get_if<model::NotebookTask>(&action)) return notebook->code.origin.file;
  if (const auto* script = std::get_if<model::ScriptTask>(&action)) return script->file;
  return attempt.caller->folder / "";
}

}  // namespace

struct ChildNotebooks::Child {
  void stop_after(Millis timeout_ms, const std::stop_token& ended) {
    if (!pause_for(timeout_ms, ended)) return;
    has_timed_out = true;
    runner.request_stop();
  }

  std::string path;
  Attempt attempt;
  Outcome outcome;
  std::atomic<bool> has_ended = false;
  std::atomic<bool> has_timed_out = false;
  std::jthread runner;
  std::jthread timer;
};

ChildNotebooks::ChildNotebooks(const Facilities& facilities, Context& context)
    : facilities_(facilities), context_(context) {}

ChildNotebooks::~ChildNotebooks() = default;

int ChildNotebooks::start(const PathMap& paths, const std::string& path, TextMap arguments, Millis timeout_ms,
                          WorkerSlots::Slot* slot) {
  const Attempt& parent = context_.attempt;
  if (parent.notebook_depth >= depth_max) {
    throw Error("LIMIT_EXCEEDED", fmt::format("calls of dbutils.notebook.run are nested more than {} deep", depth_max),
                {}, "does a notebook run itself?");
  }
  auto task = std::make_shared<model::Task>(*parent.task);
  task->action = load(paths, file_of(parent), path, context_);
  const warehouse::Call call = warehouse::call_of(run_call, to_text(Json::array({path, arguments})));
  if (context_.track) context_.track->once(call, [](const auto& /*steps*/) { return Json(); });
  context_.may_have_receipts = true;
  if (const auto& debugger = parent.caller->debugger) debugger->leave(context_);  // Or each could wait for the other.
  const int number = ++started_;
  auto child = std::make_unique<Child>(path, parent);
  Attempt& attempt = child->attempt;
  attempt.task = std::move(task);
  attempt.arguments = {std::move(arguments)};
  attempt.in_loop = attempt.keeps_all_rows = false;
  attempt.notebook_depth = parent.notebook_depth + 1;
  attempt.cell_session = nullptr;
  attempt.callers_slot = slot;
  attempt.callers_confinement = context_.confinement;
  attempt.callers_journal = context_.journal;
  attempt.track_name = fmt::format("{}/{}", parent.track_name, number);
  Child& running = *child;
  if (context_.track && context_.track->will_recall(end_of(number))) {
    running.has_ended = true;
    children_[number] = std::move(child);
    return number;
  }
  running.runner = std::jthread([this, &running](const std::stop_token& stop) {
    running.outcome = facilities_.run(running.attempt, stop);
    running.has_ended = true;
  });
  if (timeout_ms > 0)
    running.timer = std::jthread([&running, timeout_ms](const auto& ended) { running.stop_after(timeout_ms, ended); });
  children_[number] = std::move(child);
  return number;
}

Json ChildNotebooks::poll(int number) {
  if (!children_.at(number)->has_ended) return nullptr;
  Child& child = *children_.at(number);
  const bool has_run = child.runner.joinable();
  const auto live = [&](const auto& /*steps*/) { return collect(number, child); };
  const Json ending = context_.track ? context_.track->once(end_of(number), live) : live(0);
  if (!has_run) {
    context_.journal->skip_track(child.attempt.track_name);
    context_.transcript.show(model::Displayed{
        "heading", fmt::format("Notebook run {}: {} had ended before the interruption", number, child.path)});
  }
  children_.erase(number);
  if (const auto failure = context_.journal ? context_.journal->failure() : std::nullopt) throw Error(*failure);
  return answer_for(ending);
}

void ChildNotebooks::stop(int number) {
  if (const auto child = children_.find(number); child != children_.end()) child->second->runner.request_stop();
}

void ChildNotebooks::finish() {
  for (const auto& [number, child] : children_) stop(number);
  for (const auto& [number, child] : std::exchange(children_, {})) {
    if (child->runner.joinable()) answer_for(collect(number, *child));
  }
}

Json ChildNotebooks::collect(int number, Child& child) {
  child.timer = {};
  child.runner.join();
  Outcome& outcome = child.outcome;
  const bool was_stopped = outcome.error && outcome.error->code == "CANCELED";
  const char* state = was_stopped     ? (child.has_timed_out ? "TIMEDOUT" : "CANCELED")
                      : outcome.error ? "FAILED"
                                      : "SUCCESS";
  context_.outcome.needs.merge(outcome.needs);
  Transcript& transcript = context_.transcript;
  std::vector<std::string> arguments{child.path};
  for (const auto& [name, value] : child.attempt.arguments.named)
    arguments.push_back(fmt::format("{}={}", name, first_characters(value, 100).size() < value.size() ? "..." : value));
  transcript.show(model::Displayed{"heading", fmt::format("Notebook run {}: {}", number, join(arguments, " "))});
  transcript.adopt(std::move(outcome.output.cells), outcome.output.cut);
  transcript.show(model::Displayed{"heading", fmt::format("End of notebook run {}: {}", number, state)});
  if (!outcome.values.empty()) {
    outcome.warnings.push_back(
        fmt::format("task values set in '{}' were dropped, as dbutils.notebook.run started it", child.path));
  }
  Json ending{{"state", state}, {"warnings", outcome.warnings}};
  if (outcome.error) {
    ending["error"] = warehouse::stored_form(*outcome.error);
  } else {
    ending["result"] = outcome.output.result ? Json(*outcome.output.result) : Json();
  }
  return ending;
}

Json ChildNotebooks::answer_for(const Json& ending) {
  for (const std::string warning : ending.at("warnings")) context_.outcome.warn(warning);
  if (!ending.contains("error")) return {{"result", ending.at("result")}};
  const Problem error = warehouse::read_problem(ending["error"].get<std::string>());
  // Its error, and not its note, since only that has had its secrets masked.
  note_refusal(context_.attempt, context_.outcome, error);
  return {{"state", ending.at("state")}, {"message", error.code == "CANCELED" ? "" : summarize(error)}};
}

}  // namespace rowcall::tasks
