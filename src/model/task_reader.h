#pragma once

#include "model/task_settings.h"

namespace rowcall::model {

// Validates one task. Use it through task_settings.h.
class TaskReader {
 public:
  TaskReader(const JobContext& job, Surroundings& surroundings, Fields& fields, bool is_nested)
      : job_(job), surroundings_(surroundings), fields_(fields), report_(fields.report()), is_nested_(is_nested) {}

  TaskDraft read(Node& settings);

 private:
  // task_settings.cc
  void read_key(Node& settings);
  void read_dependencies(Node& settings);
  void read_run_rules(Node& settings);
  Node* find_type(Node& settings);
  void read_notifications(Node& settings);
  void check_other_settings(const Node& settings, const Node* type);
  void read_body_compute(Node& settings, Node* type);
  void read_libraries(Node& settings);
  void add_library(Node* setting, Surroundings::Library kind);

  // task_actions.cc
  void read_action(Node& type);
  void unsupported(const Node& node, std::string_view what);
  bool in_git(Node& settings);
  std::string read_template(Node* setting);
  std::vector<std::string> read_positional(Node* settings);
  TextMap read_named(Node* settings);
  void note_warehouse(const Node& id);
  SqlTask read_sql(Node& settings);
  Code read_query(Node& query);
  NotebookTask read_notebook(Node& settings);
  ScriptTask read_script(Node& settings);
  WheelTask read_wheel(Node& settings);
  DbtTask read_dbt(Node& settings);
  std::vector<std::string> read_dbt_commands(Node& settings);
  void read_dbt_profile(Node& settings, DbtTask& dbt);
  ConditionTask read_condition(Node& settings);
  RunJobTask read_run_job(Node& settings);
  ForEachTask read_loop(Node& settings);
  void check_inputs(const Node& inputs, const Task& nested);
  void check_input_keys(const Node& inputs, const std::vector<std::string>& items,
                        const std::vector<std::string>& wanted);

  // Calls `find` with the setting's text, if it has any, and reports what that throws at the setting.
  template <class Find>
  void locate(Node* setting, Find find) {
    if (fields_.text(setting) == nullptr) return;
    try {
      find(*setting);
    } catch (const Error& error) {
      const Problem& cause = error.problem();
      fields_.lack(cause.place.file.empty()
                       ? problem_at(setting->spot, cause.code, cause.message, cause.hint, cause.severity)
                       : cause);
    }
  }

  const JobContext& job_;
  Surroundings& surroundings_;
  Fields& fields_;
  Report& report_;
  bool is_nested_;
  TaskDraft draft_;
};

}  // namespace rowcall::model
