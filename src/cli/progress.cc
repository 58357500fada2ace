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

}  // namespace

void await_runs(const Context& context, const std::vector<service::Id>& run_ids) {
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
      display.show(run_id);
    }
  }
  if (fault) std::rethrow_exception(fault);
}

}  // namespace rowcall::cli
