#include <algorithm>

#include <fmt/format.h>

#include "model/reference_syntax.h"
#include "model/task_settings.h"

namespace rowcall::model {
namespace {

bool is_any(const Reference& reference, std::initializer_list<Subject> subjects) {
  return std::ranges::count(subjects, reference.subject) > 0;
}

// Checks the references of one text value.
class TextChecker {
 public:
  TextChecker(const Node& text, const JobContext& job, Report& report) : text_(text), job_(job), report_(report) {}

  // Makes the checks that hold in any setting, and passes on each reference that is left.
  template <class Check>
  void each_reference(Check check) {
    std::size_t done = 0;
    for (auto found = next_reference(text_.text); found; found = next_reference(text_.text, done)) {
      if (report_.is_full(Severity::error)) return;
      check_malformed(done, found->offset);
      done = found->end();
      if (is_sound(*found)) check(*found);
    }
    check_malformed(done, text_.text.size());
  }

  // Each search reads the text, so only the first problems of a text get their exact spot.
  Spot spot(const Reference& reference) { return spot_of(reference.text); }
  Spot spot_of(std::string_view part) { return ++spots_ <= spots_max ? spot_within(text_, part) : text_.spot; }

  void check_input_outside_loop(const Reference& reference) {
    if (!is_any(reference, {Subject::input, Subject::input_key})) return;
    report_.error(spot(reference), "INVALID_REFERENCE",
                  fmt::format("{} has a value only in the nested task of a for_each_task", reference.text));
  }

  void check_other_task(const Reference& reference, const std::vector<TaskDraft>& drafts, const TaskGraph& graph,
                        std::size_t index) {
    const TaskGraph::Entry* other = graph.find(reference.task);
    if (other == nullptr) return graph.report_unknown(reference.task, spot(reference));
    const std::string_view type = other->draft->type;
    const bool is_output = is_any(reference, {Subject::rows, Subject::first_row, Subject::column});
    if (is_output && !type.empty() && (type != "sql_task" || other->is_nested)) {
      report_.error(spot(reference), "INVALID_REFERENCE",
                    fmt::format("only a sql_task outside a loop has an output, and '{}' is a {}{}", reference.task,
                                other->is_nested ? "nested " : "", type),
                    fmt::format("Python code sets task values, read as {{{{tasks.{}.values.NAME}}}}", reference.task));
    }
    if (reference.subject == Subject::value) check_sets_values(reference, *other->draft);
    if (reference.subject == Subject::notebook_path || graph.is_ancestor(other->index, index)) return;

    const bool needs_it_ended = is_output || reference.subject == Subject::value;
    if (other->index == index && is_any(reference, {Subject::run_id, Subject::execution_count})) return;
    const std::string& own_key = drafts[index].task.key;
    report_.add(problem_at(spot(reference), "NOT_UPSTREAM",
                           fmt::format("task '{}' does not wait for '{}', so {} may have no value yet", own_key,
                                       reference.task, reference.text),
                           other->index == index ? "a task can read only from the tasks that end before it starts"
                                                 : fmt::format("add '{}' to the depends_on of '{}'",
                                                               drafts[other->index].task.key, own_key),
                           needs_it_ended ? Severity::error : Severity::warning));
  }

 private:
  void check_sets_values(const Reference& reference, const TaskDraft& other) {
    std::string hint;
    if (other.type == "sql_task") {
      hint = fmt::format("its result is {{{{tasks.{0}.output.rows}}}} or {{{{tasks.{0}.output.first_row.{1}}}}}",
                         reference.task, reference.name);
    } else if (!other.nested.empty()) {
      hint = fmt::format("read its iterations' values by the nested task's key, '{}'", other.nested.front().task.key);
    } else if (other.type != "condition_task" && other.type != "run_job_task") {
      return;
    }
    report_.warn(spot(reference), "NO_SUCH_VALUE",
                 fmt::format("'{}' is a {}, which sets no task values", reference.task, other.type), std::move(hint));
  }

  bool is_sound(const Reference& reference) {
    if (reference.subject == Subject::literal) {
      check_literal(reference);
      return false;
    }
    if (reference.subject == Subject::invalid) {
      report_.error(spot(reference), "INVALID_REFERENCE", fmt::format("there is no reference {}", reference.text),
                    hint_for_invalid(reference));
      return false;
    }
    if (!reference.unquoted.empty()) {
      report_.not_portable(spot(reference), "NEEDS_BACKTICKS",
                           fmt::format("Databricks needs backticks round '{}' in a reference", reference.unquoted),
                           fmt::format("write `{}`", reference.unquoted));
    }
    if (reference.subject == Subject::parameter && !job_.parameters.contains(reference.name)) {
      std::string hint = report_.suggest(
          reference.name, [&] { return std::vector<std::string>(job_.parameters.begin(), job_.parameters.end()); });
      report_.error(spot(reference), "UNKNOWN_PARAMETER", fmt::format("the job has no parameter '{}'", reference.name),
                    hint.empty() ? "declare it under the job's 'parameters', with a name and a default" : hint);
      return false;
    }
    const Node& trigger = job_.settings["trigger"];
    if (reference.subject == Subject::trigger_detail && !trigger.gap && trigger.find(reference.name) == nullptr) {
      report_.error(spot(reference), "INVALID_REFERENCE",
                    fmt::format("{} needs a {} trigger, and the job has none", reference.text, reference.name));
      return false;
    }
    return true;
  }

  static std::string_view inside(const Reference& reference) {
    return trim(reference.text.substr(2, reference.text.size() - 4));
  }

  static std::string hint_for_invalid(const Reference& reference) {
    if (inside(reference).starts_with("input.")) return "{{input.KEY}} reaches only an item's top-level keys";
    if (inside(reference).starts_with('(')) {
      return "shift job.start_time or job.trigger.time by minutes, hours, days, weeks, months or years, up to 2,000 "
             "years, as in {{(job.start_time - 1.day).iso_date}}";
    }
    if (inside(reference).ends_with("time")) return "add a part of the time, such as .iso_date or .timestamp_ms";
    if (inside(reference).ends_with(".output")) return "add .rows, .first_row or .first_row.COLUMN";
    const std::optional<std::string> meant = closest_reference(reference);
    return meant ? fmt::format("did you mean {}?", *meant) : "docs/jobs.md lists the references";
  }

  // Braces may be meant for the task's own templates, so only a likely slip is worth a warning.
  void check_literal(const Reference& reference) {
    const std::string_view path = inside(reference);
    const std::string_view first = path.substr(0, path.find('.'));
    const std::string_view last = path.substr(path.rfind('.') + 1);
    std::optional<std::string> meant;
    if (first == "item" || first == "row" || first == "each" || first == "inputs") {
      meant = fmt::format("{{{{input{}}}}}", path.substr(first.size()));
    } else if (job_.parameters.contains(last)) {
      meant = fmt::format("{{{{job.parameters.{}}}}}", last);
    } else if (++searches_ <= searches_max) {
      meant = closest_reference(reference);
    }
    if (!meant) return;
    report_.warn(spot(reference), "LIKELY_TYPO",
                 fmt::format("{} is not a reference, so it is passed as it is written", reference.text),
                 fmt::format("did you mean {}?", *meant));
  }

  // Text between references that begins like one.
  void check_malformed(std::size_t from, std::size_t to) {
    const std::string_view between = std::string_view(text_.text).substr(from, to - from);
    for (std::size_t at = between.find("{{"); at != std::string_view::npos; at = between.find("{{", at + 1)) {
      const std::string_view start = first_characters(between.substr(at), 60);
      const std::string_view path = start.substr(std::min(start.find_first_not_of("{ ("), start.size()));
      const std::string_view first = path.substr(0, path.find_first_of(".[} "));
      if (first != "input" && first != "job" && first != "task" && first != "tasks") continue;
      const std::string_view shown = start.substr(0, std::min(start.find("}}"), start.size()) + 2);
      return report_.warn(spot_of(shown), "LIKELY_TYPO",
                          fmt::format("{} is not a well-formed reference, so it is passed as it is written", shown),
                          "join names with dots, put unusual ones in backticks, and close with }}");
    }
  }

  static constexpr int searches_max = 20;
  static constexpr int spots_max = 200;

  const Node& text_;
  const JobContext& job_;
  Report& report_;
  int searches_ = 0;
  int spots_ = 0;
};

}  // namespace

void check_references(const std::vector<TaskDraft>& drafts, const TaskGraph& graph, const JobContext& job,
                      Report& report) {
  const auto check_task = [&](const TaskDraft& draft, std::size_t index, bool is_nested) {
    for (const Node* text : draft.templates) {
      TextChecker checker(*text, job, report);
      checker.each_reference([&](const Reference& reference) {
        if (!is_nested) checker.check_input_outside_loop(reference);
        if (!reference.task.empty()) checker.check_other_task(reference, drafts, graph, index);
        if (reference.subject == Subject::unavailable) {
          report.warn(checker.spot(reference), "UNSUPPORTED_REFERENCE",
                      fmt::format("{} has no value in Rowcall, so task '{}' fails if it is reached", reference.text,
                                  draft.task.key),
                      "make it a job parameter's default, which --param can replace");
        }
      });
    }
  };
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    check_task(drafts[i], i, false);
    for (const TaskDraft& nested : drafts[i].nested) check_task(nested, i, true);
  }
}

bool check_default(const Node& text, const JobContext& job, Report& report) {
  bool has_value = true;
  TextChecker checker(text, job, report);
  checker.each_reference([&](const Reference& reference) {
    checker.check_input_outside_loop(reference);
    if (!reference.task.empty() || is_any(reference, {Subject::unavailable, Subject::task_name, Subject::run_id,
                                                      Subject::execution_count, Subject::notebook_path})) {
      has_value = false;
      report.warn(
          checker.spot(reference), "UNSUPPORTED_REFERENCE",
          fmt::format("{} has no value when a run starts here, so this parameter has no default", reference.text),
          "give it a value with --param");
    }
  });
  return has_value;
}

}  // namespace rowcall::model
