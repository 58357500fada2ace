#include "tasks/python_host.h"

#include <algorithm>

#include <fmt/format.h>

#include "tasks/sql_code.h"

namespace rowcall::tasks {
namespace {

// Only a guess, which costs time when wrong: the plain parent's workers load PySpark if they must.
bool mentions_spark(std::string_view source) {
  // The Spark parent has the other three loaded too.
  return std::ranges::any_of(std::array{"spark", "pandas", "numpy", "pyarrow"},
                             [&](const char* word) { return source.find(word) != std::string_view::npos; });
}

std::string python_source(const std::vector<model::Cell>& cells) {
  std::string source;
  for (const model::Cell& cell : cells) {
    if (cell.language == "python") source += cell.code.text + "\n";
  }
  return source;
}

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// A cell's text lacks its MAGIC prefixes, so the problem is moved to where it is in the file.
Problem placed_in_file(Problem problem, const model::Code& file) {
  if (problem.place.file != file.origin.file || problem.place.column == 0 || problem.excerpt.empty()) return problem;
  const std::string_view line = line_at(file.text, problem.place.line);
  const std::size_t prefix = line.rfind(problem.excerpt);
  if (prefix == std::string_view::npos) return problem;
  problem.place.column += static_cast<int>(character_count(line.substr(0, prefix)));
  problem.excerpt = line;
  return problem;
}

Error refusal(const model::Cell& cell, bool sql_only) {
  if (sql_only) {
    return {"UNSUPPORTED_FEATURE",
            fmt::format("cell {} is %{}, but a notebook on a SQL warehouse runs only SQL", cell.number, cell.language),
            cell.code.origin, "remove the task's warehouse_id"};
  }
  return {"UNSUPPORTED_FEATURE", fmt::format("%{} is not supported (cell {})", cell.language, cell.number),
          cell.code.origin, cell.language == "pip" ? "list the packages in the task's libraries or environment" : ""};
}

std::vector<std::string> wheel_arguments(const model::Arguments& arguments) {
  std::vector<std::string> list = arguments.positional;
  for (const auto& [name, value] : arguments.named) list.push_back(fmt::format("--{}={}", name, value));
  return list;
}

TextMap environment_for(const Caller& caller) {
  TextMap environment = caller.environment;
  // As on Databricks. PySpark turns timestamps into the process's local time.
  environment.try_emplace("TZ", "UTC");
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
  Execution(PythonHost& host, Context& context) : host_(host), context_(context) {}

  void run_notebook(const model::NotebookTask& notebook) {
    const std::vector<model::Cell> cells = model::parse_notebook(notebook.code);
    // A failed installation should come before any cell has had an effect.
    const std::string source = notebook.sql_only ? "" : python_source(cells);
    if (!source.empty()) interpreter();
    for (const model::Cell& cell : cells) {
      if (context_.stop.stop_requested()) throw canceled();
      context_.transcript.begin_cell({cell.language, cell.title, cell.code.text});
      if (cell.language == "sql") {
        try {
          run_sql_cell(cell.code, context_);
        } catch (const Error& error) {
          throw Error(placed_in_file(error.problem(), notebook.code));
        }
      } else if (cell.language == "python" && !notebook.sql_only) {
        const std::string& file = notebook.code.origin.file;
        if (!process(file, source, fs::path(file).parent_path()).run_cell(cell)) return;
      } else if (cell.language != "md") {
        throw refusal(cell, notebook.sql_only);
      }
    }
  }

  void run_script(const model::ScriptTask& task) {
    context_.transcript.begin_cell({.language = "python"});
    const model::Code script{read_text_file(task.file), {task.file, 1, 1}};
    process(task.file, script.text, fs::path(task.file).parent_path())
        .run_script(script, context_.attempt.arguments.positional);
  }

  void run_wheel(const model::WheelTask& task) {
    context_.transcript.begin_cell({.language = "python"});
    process(task.package + ":" + task.entry_point, "", context_.attempt.caller->folder)
        .run_entry_point(task, wheel_arguments(context_.attempt.arguments));
  }

  void finish() {
    if (!process_) return;
    if (process_->used_spark()) host_.note_use_of_spark(name_);
    process_->finish();
  }

 private:
  // An installation has a worker too, so the slot comes first.
  Interpreter interpreter() {
    if (!slot_ && slot_.emplace(host_.slots_, context_.stop).had_to_wait()) {
      context_.outcome.warnings.push_back(fmt::format(
          "attempts waited, since the limit on open files allows only {} in Python at once; raise `ulimit -Hn`",
          host_.slots_.count()));
    }
    return host_.libraries_.interpreter(context_);
  }

  PythonProcess& process(const std::string& name, std::string_view source, const fs::path& folder) {
    if (process_) return *process_;
    name_ = name;
    const Caller& caller = *context_.attempt.caller;
    Launch launch{interpreter(), host_.needs_spark(name, source), caller.folder / folder, environment_for(caller)};
    if (!context_.attempt.task->libraries.requirements.empty()) {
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
  std::optional<PythonProcess> process_;
};

void PythonHost::warm_up(const model::Task& task, const std::shared_ptr<const Caller>& caller) {
  if (!task.libraries.requirements.empty()) return;
  if (const auto* notebook = std::get_if<model::NotebookTask>(&task.action);
      notebook != nullptr && !notebook->sql_only) {
    const std::string source = python_source(model::parse_notebook(notebook->code));
    if (!source.empty()) parents_.get(interpreter_for(caller), needs_spark(notebook->code.origin.file, source));
  } else if (const auto* script = std::get_if<model::ScriptTask>(&task.action)) {
    parents_.get(interpreter_for(caller), needs_spark(script->file, read_text_file(script->file)));
  }
}

void PythonHost::run(Context& context) {
  const auto& action = context.attempt.task->action;
  Execution execution(*this, context);
  try {
    if (const auto* notebook = std::get_if<model::NotebookTask>(&action)) {
      execution.run_notebook(*notebook);
    } else if (const auto* script = std::get_if<model::ScriptTask>(&action)) {
      execution.run_script(*script);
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
  return spark_users_.contains(name);
}

void PythonHost::note_use_of_spark(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  spark_users_.insert(name);
}

}  // namespace rowcall::tasks
