#include "model/reference_syntax.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace rowcall::model {
namespace {

// The longest valid path has six segments, so one that fills this is invalid whatever follows.
constexpr std::size_t segments_max = 7;

struct Path {
  std::array<std::string_view, segments_max> segments;
  std::size_t size = 0;
};

// In a path, TASK and NAME stand for any name, and TIME for a time argument.
struct Form {
  std::array<std::string_view, segments_max> path;
  Subject subject;
};

constexpr Form forms[] = {
    {{"input", "NAME"}, Subject::input_key},
    {{"input"}, Subject::input},
    {{"job", "parameters", "NAME"}, Subject::parameter},
    {{"job", "id"}, Subject::job_id},
    {{"job", "name"}, Subject::job_name},
    {{"job", "run_id"}, Subject::job_run_id},
    {{"job", "repair_count"}, Subject::repair_count},
    {{"job", "start_time", "TIME"}, Subject::job_time},
    {{"job", "trigger", "type"}, Subject::trigger_type},
    {{"job", "trigger", "time", "TIME"}, Subject::trigger_time},
    {{"job", "trigger", "file_arrival", "location"}, Subject::trigger_detail},
    {{"job", "trigger", "model", "updates"}, Subject::unavailable},
    {{"job", "trigger", "table_update", "updated_tables"}, Subject::trigger_detail},
    {{"job", "trigger", "table_update", "version"}, Subject::trigger_detail},
    {{"job", "trigger", "table_update", "commit_timestamp", "TIME"}, Subject::trigger_detail},
    {{"job", "trigger", "table_update", "NAME", "version"}, Subject::trigger_detail},
    {{"job", "trigger", "table_update", "NAME", "commit_timestamp", "TIME"}, Subject::trigger_detail},
    {{"task", "name"}, Subject::task_name},
    {{"task", "run_id"}, Subject::run_id},
    {{"task", "execution_count"}, Subject::execution_count},
    {{"task", "notebook_path"}, Subject::notebook_path},
    {{"tasks", "TASK", "values", "NAME"}, Subject::value},
    {{"tasks", "TASK", "output", "rows"}, Subject::rows},
    {{"tasks", "TASK", "output", "first_row"}, Subject::first_row},
    {{"tasks", "TASK", "output", "first_row", "NAME"}, Subject::column},
    {{"tasks", "TASK", "run_id"}, Subject::run_id},
    {{"tasks", "TASK", "execution_count"}, Subject::execution_count},
    {{"tasks", "TASK", "notebook_path"}, Subject::notebook_path},
    {{"tasks", "TASK", "result_state"}, Subject::result_state},
    {{"tasks", "TASK", "error_code"}, Subject::error_code},
    {{"tasks", "TASK", "output", "alert_state"}, Subject::unavailable},
    {{"tasks", "TASK", "output", "catalog_name"}, Subject::unavailable},
    {{"tasks", "TASK", "output", "schema_name"}, Subject::unavailable},
    {{"workspace", "id"}, Subject::workspace_id},
    {{"workspace", "url"}, Subject::workspace_url},
    {{"backfill", "TIME"}, Subject::backfill_time},
    // Deprecated names.
    {{"job_id"}, Subject::job_id},
    {{"parent_run_id"}, Subject::job_run_id},
    {{"run_id"}, Subject::run_id},
    {{"task_key"}, Subject::task_name},
    {{"start_date"}, Subject::task_start_date},
    {{"start_time"}, Subject::task_start_time},
    {{"task_retry_count"}, Subject::retry_count},
};

constexpr std::array<std::string_view, 6> namespaces = {"input", "job", "task", "tasks", "workspace", "backfill"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_plain(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_'; }
bool is_name_character(char c) { return is_plain(c) || c == '-' || static_cast<unsigned char>(c) >= 0x80; }

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::size_t remaining() const { return rest_.size(); }

  // Takes `token` after any spaces.
  bool take(std::string_view token) {
    take_while([](char c) { return c == ' '; });
    return take_adjacent(token);
  }

  bool take_adjacent(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view take_while(bool (*wanted)(char)) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, wanted));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Appends dotted names to `path`.
  bool take_path(Path& path, std::string_view& unquoted, bool (*in_name)(char)) {
    take("");
    do {
      std::string_view segment;
      if (take_adjacent("`")) {
        segment = take_while([](char c) { return c != '`'; });
        if (!take_adjacent("`")) return false;
      } else {
        segment = take_while(in_name);
        if (!std::ranges::all_of(segment, is_plain)) unquoted = segment;
      }
      if (segment.empty()) return false;
      if (path.size < segments_max) path.segments[path.size++] = segment;
    } while (take_adjacent("."));
    return true;
  }

 private:
  std::string_view rest_;
};

// Nothing for an unknown unit, or for more than the 2,000 years that Databricks allows.
std::optional<TimeShift> shift_of(std::int64_t count, std::string_view unit) {
  constexpr Millis minute = 60'000;
  constexpr Millis day = minute * 60 * 24;
  constexpr std::pair<std::string_view, TimeShift> units[] = {{"minute", {0, minute}}, {"hour", {0, 60 * minute}},
                                                              {"day", {0, day}},       {"week", {0, 7 * day}},
                                                              {"month", {1, 0}},       {"year", {12, 0}}};
  constexpr TimeShift longest{24'000, 730'485 * day};
  if (unit.ends_with('s')) unit.remove_suffix(1);
  for (const auto& [name, one] : units) {
    if (name != unit) continue;
    if (std::abs(count) > (one.months != 0 ? longest.months / one.months : longest.span / one.span)) break;
    return TimeShift{count * one.months, count * one.span};
  }
  return std::nullopt;
}

void classify(const Path& path, Reference& reference) {
  for (const Form& form : forms) {
    if (path.size == segments_max || form.path[path.size - 1].empty() || !form.path[path.size].empty()) continue;
    std::string_view task;
    std::string_view name;
    std::size_t matched = 0;
    for (; matched < path.size; ++matched) {
      const std::string_view wanted = form.path[matched];
      const std::string_view segment = path.segments[matched];
      if (wanted == "TASK") {
        task = segment;
      } else if (wanted == "NAME" || wanted == "TIME") {
        if (wanted == "TIME" && std::ranges::count(time_arguments, segment) == 0) break;
        name = segment;
      } else if (wanted != segment) {
        break;
      }
    }
    if (matched < path.size) continue;
    reference.subject = form.subject;
    reference.task = task;
    reference.name = form.subject == Subject::trigger_detail ? path.segments[2] : name;
    if (form.subject == Subject::trigger_detail)
      reference.detail = {path.segments[3], path.segments[4], path.segments[5]};
    return;
  }
  reference.subject = std::ranges::count(namespaces, path.segments[0]) > 0 ? Subject::invalid : Subject::literal;
}

std::optional<Reference> parse_at(std::string_view text, std::size_t offset, Path& path) {
  Reference reference{.offset = offset};
  Scanner scanner(text.substr(offset + 2));
  const bool shifted = scanner.take("(");
  std::optional<TimeShift> shift;
  if (shifted) {
    if (!scanner.take_path(path, reference.unquoted, is_plain)) return std::nullopt;
    const bool back = scanner.take("-");
    if (!back && !scanner.take("+")) return std::nullopt;
    scanner.take("");
    const std::optional<std::int64_t> count = parse_integer(scanner.take_while(is_digit));
    if (!count || !scanner.take_adjacent(".")) return std::nullopt;
    shift = shift_of(back ? -*count : *count, scanner.take_while(is_plain));
    if (!scanner.take(").")) return std::nullopt;
  }
  if (!scanner.take_path(path, reference.unquoted, is_name_character) || !scanner.take("}}")) return std::nullopt;
  reference.text = text.substr(offset, text.size() - scanner.remaining() - offset);
  classify(path, reference);
  if (shifted && reference.subject != Subject::literal) {
    const bool can_shift = reference.subject == Subject::job_time || reference.subject == Subject::trigger_time;
    if (!shift || !can_shift) reference.subject = Subject::invalid;
    reference.shift = shift.value_or(TimeShift{});
  }
  return reference;
}

// `form` with the names of `path` in its gaps, and with each time argument if it takes one.
void add_spellings(const Form& form, const Path& path, std::vector<std::string>& spellings) {
  std::string spelling;
  for (std::size_t i = 0; i < segments_max && !form.path[i].empty(); ++i) {
    if (i > 0) spelling += '.';
    if (form.path[i] == "TIME") {
      for (const std::string_view argument : time_arguments) spellings.push_back(spelling + std::string(argument));
      return;
    }
    if (form.path[i] != "TASK" && form.path[i] != "NAME") {
      spelling += form.path[i];
    } else if (path.size < 2) {
      return;
    } else {
      spelling += path.segments[form.path[i] == "TASK" ? 1 : path.size - 1];
    }
  }
  spellings.push_back(std::move(spelling));
}

}  // namespace

std::optional<Reference> next_reference(std::string_view text, std::size_t from) {
  for (from = text.find("{{", from); from != std::string_view::npos; from = text.find("{{", from + 1)) {
    Path path;
    if (std::optional<Reference> reference = parse_at(text, from, path)) return reference;
  }
  return std::nullopt;
}

std::optional<std::string> closest_reference(const Reference& reference) {
  Path path;
  parse_at(reference.text, 0, path);
  std::vector<std::string> spellings;
  for (const Form& form : forms) add_spellings(form, path, spellings);
  const std::string written = join({path.segments.begin(), path.segments.begin() + path.size}, ".");
  const std::optional<std::string> found = closest(written, spellings);
  if (!found || *found == written) return std::nullopt;
  return "{{" + *found + "}}";
}

}  // namespace rowcall::model
