#include "bundle/code_checks.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "base/limits.h"
#include "bundle/code_needs.h"
#include "bundle/code_refusals.h"
#include "model/notebook_includes.h"
#include "sql/settings.h"
#include "sql/source.h"

namespace rowcall::bundle {
namespace {

using Names = std::set<std::string, std::less<>>;

void add_names(const TextMap& parameters, Names& names) {
  for (const auto& [name, value] : parameters) names.insert(name);
}

// The job parameters that each job may have in a run: its own, and those that its parents pass down.
std::map<model::JobId, Names> job_parameters(const model::JobSet& jobs, const TextMap& given) {
  std::map<model::JobId, Names> names;
  for (const auto& [id, job] : jobs) {
    add_names(job->parameters, names[id]);
    add_names(given, names[id]);
  }
  for (int level = 0; level < limits::child_job_depth; ++level) {
    for (const auto& [id, job] : jobs) {
      for (const model::Task& task : job->tasks) {
        const auto* call = std::get_if<model::RunJobTask>(&task.body().action);
        if (call == nullptr || call->job_id == id) continue;
        for (const TextMap* passed : {&call->parameters, &call->task_parameters.notebook, &call->task_parameters.sql})
          add_names(*passed, names[call->job_id]);
        names[call->job_id].insert(names[id].begin(), names[id].end());
      }
    }
  }
  return names;
}

class CodeChecker {
 public:
  CodeChecker(const Request& request, const Documents& documents, model::Report& report)
      : request_(request), documents_(documents), report_(report) {}

  void check(const model::Task& task, const Names& from_job) {
    const model::Task& body = task.body();
    if (const auto* sql = std::get_if<model::SqlTask>(&body.action)) {
      check(task, sql->code, needs_of(sql->code, false), sql->parameters, from_job);
      if (checked_.insert(identity_of(sql->code)).second) check_settings_in(sql->code);
    } else if (const auto* notebook = std::get_if<model::NotebookTask>(&body.action)) {
      check(task, notebook->code, needs_of(notebook->code, true), notebook->parameters, from_job);
      for (const model::Code* code : model::codes_of(*notebook)) check_cells(*notebook, *code);
    } else if (const auto* script = std::get_if<model::ScriptTask>(&body.action)) {
      check_script({script->text.value_or(""), {script->file, 1, 1}});
    }
  }

 private:
  void check_cells(const model::NotebookTask& notebook, const model::Code& code) {
    if (code.origin.file.empty() || !checked_.insert(code.origin.file).second) return;
    try {
      for (const model::Cell& cell : model::parse_notebook(code)) {
        for (Problem& problem : refusals_in_cell(cell)) report_.add(std::move(problem));
        if (cell.language != "run") continue;
        const std::string path = model::parse_inclusion(cell).path;
        if (model::find_included(notebook, code.origin.file, path) == nullptr)
          warn(model::missing_inclusion(cell, path));
      }
    } catch (const Error& error) {
      // The task's own notebook has been reported if it cannot be read.
      if (&code != &notebook.code || error.problem().code == "INVALID_MAGIC") warn(error);
    }
  }

  void check_script(const model::Code& script) {
    if (!checked_.insert(script.origin.file).second) return;
    for (Problem& problem : refusals_in_script(script)) report_.add(std::move(problem));
  }

  void check_settings_in(const model::Code& sql) {
    for (const std::string& key : sql::settings_assigned_in(sql.text)) {
      if (sql::kind_of_setting(key) != sql::SettingKind::own) continue;
      report_.not_portable({"NOT_PORTABLE", fmt::format("a SQL warehouse on Databricks refuses to SET {}", key),
                            sql.origin, "DECLARE a variable, and assign it with SET VAR"});
    }
  }

  void warn(const Error& error) {
    Problem problem = error.problem();
    problem.severity = Severity::warning;
    report_.add(std::move(problem));
  }

  const CodeNeeds& needs_of(const model::Code& code, bool is_notebook) {
    const auto [known, is_new] = needs_[is_notebook ? 1 : 0].try_emplace(identity_of(code));
    // Code that was not found has been reported, and has no origin.
    if (!is_new || code.origin.file.empty()) return known->second;
    if (trim(code.text).empty()) {
      report_.add({.code = "EMPTY_CODE",
                   .message = "this is empty, so its task does nothing",
                   .place = code.origin,
                   .severity = Severity::warning});
    }
    try {
      known->second = is_notebook ? needs_of_notebook(model::parse_notebook(code)) : needs_of_sql(code);
    } catch (const Error& error) {
      report_.add(error.problem());
    }
    return known->second;
  }

  void check(const model::Task& task, const model::Code& code, const CodeNeeds& found, const TextMap& own,
             const Names& from_job) {
    for (const Need& need : found.needs) {
      if (own.contains(need.name) || from_job.contains(need.name) || report_.is_full(Severity::warning)) continue;
      const bool has_default = found.declared.contains(need.name);
      // A run warns of a default in a loop by itself, and only if it really is used.
      if (has_default ? task.loop() == nullptr || request_.needs_one_job : found.declares_others) continue;
      const std::string& key = task.body().key;
      const std::string hint = report_.guess(need.name, [&] {
        Names passed = from_job;
        add_names(own, passed);
        return std::vector(passed.begin(), passed.end());
      });
      Problem problem{
          has_default ? "WIDGET_DEFAULT_IN_LOOP" : "UNBOUND_PARAMETER",
          has_default ? fmt::format("task '{}' does not pass the widget '{}', so every iteration gets its default", key,
                                    need.name)
          : need.is_marker ? fmt::format("nothing passes :{} to task '{}'", need.name, key)
                           : fmt::format("nothing passes the widget '{}' to task '{}'", need.name, key),
          need.place,
          !hint.empty()
              ? hint
              : fmt::format("add '{}' to the parameters of the task at {}", need.name, to_string(task.body().place)),
          {},
          Severity::warning};
      add_excerpt(problem, code, need.name);
      report_.add(std::move(problem));
    }
  }

  void add_excerpt(Problem& problem, const model::Code& code, const std::string& name) const {
    Place& place = problem.place;
    if (place.file != code.origin.file) return;  // A cell of an .ipynb.
    const bool is_whole_file = code.origin.line == 1 && code.origin.column == 1;
    const std::string_view line = is_whole_file ? line_at(code.text, place.line) : documents_.line(place);
    if (line.size() >= model::Source::line_bytes_max) return;
    problem.excerpt = line;
    // The column leaves out what the file has before the code: a MAGIC prefix, indentation or escapes.
    const std::size_t from = first_characters(problem.excerpt, std::max(place.column - 1, 0)).size();
    std::size_t at = problem.excerpt.find(name, from);
    if (at == std::string::npos) return;
    if (at > from && problem.excerpt[at - 1] == ':') --at;
    place.column = sql::advance({"", 1, 1}, std::string_view(problem.excerpt).substr(0, at)).column;
  }

  const Request& request_;
  const Documents& documents_;
  model::Report& report_;
  std::set<std::string> checked_;                        // Files, for what a run would refuse.
  std::unordered_map<std::string, CodeNeeds> needs_[2];  // By origin: of SQL, and of notebooks.
};

}  // namespace

void check_code(const model::JobSet& jobs, const Request& request, const Documents& documents, model::Report& report) {
  const std::map<model::JobId, Names> parameters = job_parameters(jobs, request.parameters);
  CodeChecker checker(request, documents, report);
  for (const auto& [id, job] : jobs) {
    for (const model::Task& task : job->tasks) checker.check(task, parameters.at(id));
  }
}

}  // namespace rowcall::bundle
