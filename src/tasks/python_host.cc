#include "tasks/python_host.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/optimisations.h"
#include "model/compute.h"
#include "tasks/dbt.h"
#include "tasks/debugger.h"
#include "tasks/notebook_requests.h"
#include "tasks/rights.h"

namespace rowcall::tasks {
namespace {

// Only a guess, which costs time when wrong: the plain parent's workers load PySpark if they must.
bool mentions_spark(std::string_view source) {
  // The Spark parent has the other three loaded too.
  return std::ranges::any_of(std::array{"spark", "pandas", "numpy", "pyarrow"},
                             [&](const char* word) { return source.find(word) != std::string_view::npos; });
}

std::vector<std::string> wheel_arguments(const model::Arguments& arguments) {
  std::vector<std::string> list = arguments.positional;
  for (const auto& [name, value] : arguments.named) list.push_back(fmt::format("--{}={}", name, value));
  return list;
}

std::string text_of(const model::ScriptTask& script) {
  return script.text ? *script.text : read_text_file(script.file);
}

TextMap environment_for(const Context& context) {
  const Caller& caller = *context.attempt.caller;
  TextMap environment = context.environment();
  if (context.confinement) {
    environment.insert(
        {{"HOME", "/tmp"}, {"LANG", "C.UTF-8"}, {"PATH", own_python().parent_path().string() + ":/usr/bin:/bin"}});
  }
  // As on Databricks. PySpark turns timestamps into the process's local time.
  environment.try_emplace("TZ", "UTC");
  if (!context.variables.contains(model::runtime_variable))  // The first that have Spark 4.
    environment.try_emplace(model::runtime_variable,
                            model::runs_on_cluster(*context.attempt.task) ? "17.3" : "client.4.0");
  // The worker may be in another folder than the caller.
  if (const auto path = environment.find("PYTHONPATH"); path != environment.end() && !path->second.empty()) {
    std::vector<std::string> folders = split(path->second, ':');
    for (std::string& folder : folders) folder = caller.folder / folder;
    path->second = join(folders, ":");
  }
  return environment;
}

}  // namespace

// One attempt. Its process starts on first use, so never for a notebook with only SQL.
class PythonHost::Execution {
 public:
  Execution(PythonHost& host, Context& context)
      : host_(host), context_(context), requests_(host.facilities_, host.libraries_, context) {}

  void run_notebook(const model::NotebookTask& notebook) {
    const std::string source = python_source(notebook);
    // A failed installation should come before any cell has had an effect.
    if (!source.empty()) interpreter();
    const std::string& file = notebook.code.origin.file;
    run_cells(notebook, context_, [&](const PythonCell& python) {
      if (process_ && !process_->is_ready()) process_.reset();  // It died under an earlier cell of a session.
      // With no state to lose, a restart is free, and it lets a new version replace a package that a parent preloads.
      const bool only_installs = !process_ && python.cell.language == "pip" && !python.sql_result &&
                                 python.cell.code.text.find('\n') == std::string::npos;
      const bool goes_on =
          process(file, only_installs ? "" : std::string_view(source), fs::path(file).parent_path()).run_cell(python);
      if (std::exchange(requests_.wants_restart, false) || only_installs) end_process();
      return goes_on;
    });
  }

  void run_script(const model::ScriptTask& task) {
    if (!task.text && context_.confinement) require_admin(context_, "run a script that was not stored with its job");
    context_.transcript.begin_cell({.language = "python"});
    const model::Code script{text_of(task), {task.file, 1, 1}};
    process(task.file, script.text, fs::path(task.file).parent_path())
        .run_script(script, context_.attempt.arguments.positional);
  }

  void run_wheel(const model::WheelTask& task) {
    context_.transcript.begin_cell({.language = "python"});
    process(task.package + ":" + task.entry_point, "", context_.confinement ? "/tmp" : context_.attempt.caller->folder)
        .run_entry_point(task, wheel_arguments(context_.attempt.arguments));
  }

  void run_dbt(const model::DbtTask& task) {
    DbtAttempt dbt(task, context_, host_.facilities_);
    const fs::path python = interpreter().executable;
    dbt.run(process("dbt", "", task.project_folder), python);
  }

  void finish() {
    requests_.finish();
    end_process();
  }

 private:
  void end_process() {
    if (!process_) return;
    if (process_->used_spark() && !requests_.has_installed) host_.note_use_of_spark(name_);
    process_->finish();
    process_.reset();
  }

  // An installation has a worker too, so the slot comes first.
  Interpreter interpreter() {
    if (!slot_ && slot_.emplace(host_.slots_, context_.stop, context_.attempt.callers_slot).had_to_wait()) {
      context_.outcome.warnings.push_back(fmt::format(
          "attempts waited, since the limit on open files allows only {} in Python at once; raise `ulimit -Hn`",
          host_.slots_.count()));
    }
    requests_.slot = &*slot_;
    if (!requests_.interpreter) requests_.interpreter = host_.libraries_.interpreter(context_);
    return *requests_.interpreter;
  }

  PythonProcess& process(const std::string& name, std::string_view source, const fs::path& folder) {
    if (process_) return *process_;
    name_ = name;
    const Caller& caller = *context_.attempt.caller;
    Launch launch{interpreter(), host_.needs_spark(name, source), caller.folder / folder, environment_for(context_)};
    launch.interpreter.is_for_cluster = context_.cluster != nullptr;
    launch.memory_limit_mib = context_.attempt.task->memory_limit_mib;
    launch.notebook = &requests_;
    requests_.paths().apply_to(launch.environment);
    if (!context_.attempt.task->libraries.requirements.empty() || requests_.has_installed) {
      // The libraries' commands.
      std::string& path = launch.environment.try_emplace("PATH", "/usr/bin:/bin").first->second;
      path = launch.interpreter.executable.parent_path().string() + ":" + path;
    }
    return process_.emplace(host_.parents_, launch, context_.transcript, context_.stop, &context_);
  }

  PythonHost& host_;
  Context& context_;
  std::string name_;
  std::optional<WorkerSlots::Slot> slot_;
  NotebookRequests requests_;
  std::optional<PythonProcess> process_;
};

void PythonHost::warm_up(const model::Task& task, const std::shared_ptr<const Caller>& caller) {
  if (!task.libraries.requirements.empty()) return;
  if (const auto* notebook = std::get_if<model::NotebookTask>(&task.action)) {
    const std::string source = python_source(*notebook);
    if (!source.empty()) parents_.get(interpreter_for(caller), needs_spark(notebook->code.origin.file, source));
  } else if (const auto* script = std::get_if<model::ScriptTask>(&task.action)) {
    parents_.get(interpreter_for(caller), needs_spark(script->file, text_of(*script)));
  }
}

void PythonHost::run(Context& context) {
  const auto& action = context.attempt.task->action;
  Execution execution(*this, context);
  const Finally leaving([&] {
    if (const auto& debugger = context.attempt.caller->debugger) debugger->leave(context);
  });
  try {
    if (const auto* notebook = std::get_if<model::NotebookTask>(&action)) {
      execution.run_notebook(*notebook);
    } else if (const auto* script = std::get_if<model::ScriptTask>(&action)) {
      execution.run_script(*script);
    } else if (const auto* dbt = std::get_if<model::DbtTask>(&action)) {
      execution.run_dbt(*dbt);
    } else {
      execution.run_wheel(std::get<model::WheelTask>(action));
    }
  } catch (const Error& error) {
    // Recorded first, so that a second failure while finishing does not hide it.
    context.fail(error.problem());
  }
  execution.finish();
}

bool PythonHost::needs_spark(const std::string& name, std::string_view source) {
  if (mentions_spark(source)) return true;
  const std::scoped_lock lock(mutex_);
  return spark_users_.contains(name) || !takes(Optimisation::light_parents);
}

void PythonHost::note_use_of_spark(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  spark_users_.insert(name);
}

}  // namespace rowcall::tasks
