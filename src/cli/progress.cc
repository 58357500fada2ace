#include "cli/progress.h"

#include <algorithm>

#include <fmt/format.h>

#include "cli/text_table.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

using engine::State;

std::string loop_progress(const engine::TaskState& task, Millis now) {
  constexpr service::Index bar_width = 20;
  const engine::LoopCounts& counts = task.loop;
  const service::Index done = counts.succeeded + counts.failed;
  std::string text;
  for (service::Index cell = 0; cell < bar_width; ++cell)
    text += (cell + 1) * counts.rows() <= done * bar_width ? "█" : "░";
  text += fmt::format(" {}/{}, {} running", with_commas(done), with_commas(counts.rows()), counts.running);
  if (counts.failed > 0) text += fmt::format(", {} failed", with_commas(counts.failed));
  const Millis spent = now - task.progress.start_time;
  constexpr Millis time_to_judge_ms = 2000;
  if (counts.ended_in_pass > 0 && spent > time_to_judge_ms) {
    text += fmt::format(", {} left", format_duration(spent * counts.unfinished() / counts.ended_in_pass));
  }
  return text;
}

// A few lines on standard error, redrawn in place and gone at the end.
class Display {
 public:
  explicit Display(const Context& context) : console_(context.console), readers_(context.home) {}
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display() { replace({}); }

  void show(service::Id run_id) {
    if (console_.terminal().err_columns == 0) return;
    readers_.peek([&](const service::Reading& reading) { replace(lines_of({reading, run_id})); });
  }

  void replace(const std::vector<std::string>& lines) {
    if (lines.empty() && lines_shown_ == 0) return;
    std::string text = lines_shown_ > 0 ? fmt::format("\r\x1b[{}A", lines_shown_) : "";
    for (const std::string& line : lines)
      text += fit(printable(line), console_.terminal().err_columns - 1) + "\x1b[K\n";
    console_.err(text + "\x1b[J");
    lines_shown_ = lines.size();
  }

 private:
  std::vector<std::string> lines_of(const service::RunView& run) const {
    const Millis now = now_ms();
    const std::vector<service::TaskView> tasks = run.tasks();
    const auto ended = std::ranges::count_if(tasks, [](auto& task) { return has_ended(task.state.progress.state); });
    std::vector<std::string> lines{fmt::format("{} for {}, {} of {} ended", run.state_name(),
                                               format_duration(now - start_), ended,
                                               counted(std::ssize(tasks), "task"))};
    constexpr std::size_t lines_max = 10;  // Lines that have scrolled away cannot be redrawn.
    for (const service::TaskView& task : tasks) {
      const engine::Progress& progress = task.state.progress;
      if (progress.state == State::blocked || has_ended(progress.state) || lines.size() == lines_max) continue;
      std::string detail = progress.state == State::waiting ? "waiting to retry" : "running";
      if (task.nested_key) detail = loop_progress(task.state, now);
      lines.push_back(fmt::format("  {}  {}", task.key, detail));
    }
    return lines;
  }

  Console& console_;
  service::Readers readers_;
  Millis start_ = now_ms();
  std::size_t lines_shown_ = 0;
};

// True if the user was asked something.
bool attend(Attendance& attendance, Console& console, Display& display) {
  const auto question = attendance.debugger().take_question();  // First, so that all that was printed before it shows.
  std::string text;
  if (attendance.follower) {
    for (const auto& lines : attendance.follower->take()) text += marked_lines(lines.mark, lines.text);
  }
  if (question && !question->mark.empty()) text += fmt::format("Stopped in {}\n", question->mark);
  if (question) text += printable_lines(question->text);
  if (question || !text.empty()) display.replace({});
  if (!text.empty()) console.err(text);
  if (!question) return false;
  std::optional<TypedLine> line = console.ask(printable(question->prompt), Console::Patience::stays);
  while (line && line->is_abandoned) line = console.ask(printable(question->prompt), Console::Patience::stays);
  attendance.debugger().answer(line ? std::optional(line->text) : std::nullopt);
  return true;
}

}  // namespace

Attendance::Attendance(const Context& context, tasks::Debugger::Settings settings) {
  tasks::Caller caller = *context.caller();
  caller.debugger = std::make_shared<tasks::Debugger>(settings);
  caller_ = std::make_shared<tasks::Caller>(std::move(caller));
  if (settings.stops_at_failure || (!context.options.quiet && !context.options.json))
    follower.emplace(context.service->runners().live_output(), tasks::LiveOutput::Filter{});
}

Attendance::~Attendance() { debugger().answer(std::nullopt); }

std::string marked_lines(std::string_view mark, std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string shown;
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    shown +=
        fmt::format("{}{}{}\n", mark, mark.empty() ? "" : " | ", printable_lines(line.substr(line.rfind('\r') + 1)));
  }
  return shown;
}

void await_runs(const Context& context, const std::vector<service::Id>& run_ids, Attendance* attendance) {
  if (attendance != nullptr && attendance->follower) attendance->follower->narrow_to(run_ids.at(0));
  constexpr Millis redraw_ms = 100;
  Display display(context);
  bool is_cancelled = false;
  std::exception_ptr fault;  // Of one run, while the others go on.
  const auto is_over = [&](service::Id run_id) {
    try {
      return context.service->runs().wait(run_id, redraw_ms);
    } catch (const Error&) {
      if (!fault) fault = std::current_exception();
      return true;
    }
  };
  for (const service::Id run_id : run_ids) {
    while (!is_over(run_id)) {
      if (!is_cancelled && context.console.interruption().stop_requested()) {
        is_cancelled = true;
        for (const service::Id each : run_ids) context.service->runs().cancel(each, context.caller());
        display.replace({});
        context.console.note("Cancelling. Press Ctrl-C again to leave at once.");
      }
      if (attendance == nullptr || !attend(*attendance, context.console, display)) display.show(run_id);
    }
  }
  if (attendance != nullptr) attend(*attendance, context.console, display);
  if (fault) std::rethrow_exception(fault);
}

}  // namespace rowcall::cli
