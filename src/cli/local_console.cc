#include "cli/local_console.h"

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <functional>

#include <histedit.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/descriptor.h"

namespace rowcall::cli {
namespace {

int columns_of(int descriptor) {
  constexpr int usual_columns = 80;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col != 0 ? size.ws_col : usual_columns;
}

Terminal this_terminal() {
  const char* name = std::getenv("TERM");
  const bool is_dumb = name != nullptr && std::string_view(name) == "dumb";
  const int out_columns = columns_of(STDOUT_FILENO);
  return {isatty(STDIN_FILENO) == 1, out_columns, is_dumb ? 0 : columns_of(STDERR_FILENO),
          out_columns > 0 && !is_dumb && std::getenv("NO_COLOR") == nullptr};
}

}  // namespace

class LocalConsole::LineEditor {
 public:
  LineEditor() {
    std::setlocale(LC_CTYPE, "C.UTF-8");
    editor_ = el_init("rowcall", stdin, stderr, stderr);
    constexpr int lines_remembered = 1000;
    HistEvent event;
    history(history_, &event, H_SETSIZE, lines_remembered);
    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_SIGNAL, 1);
    el_set(editor_, EL_HIST, history, history_);
    el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
    // While a line is edited Ctrl-C is a key, as no signal would reach this thread.
    el_set(editor_, EL_SETTY, "-d", "-isig", nullptr);
    el_set(editor_, EL_ADDFN, "abandon", "Abandon the statement", abandon);
    el_set(editor_, EL_BIND, "^C", "abandon", nullptr);
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  }
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() {
    el_end(editor_);
    history_end(history_);
  }

  std::optional<TypedLine> read(std::string_view prompt) {
    prompt_ = prompt;
    is_abandoned_ = false;
    int size = 0;
    const char* line = el_gets(editor_, &size);
    if (is_abandoned_) return TypedLine{"", true};
    if (line == nullptr) return std::nullopt;
    std::string text = line;
    if (text.ends_with('\n')) text.pop_back();
    HistEvent event;
    if (!text.empty()) history(history_, &event, H_ENTER, text.c_str());
    return TypedLine{std::move(text)};
  }

 private:
  static LineEditor& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
  }
  static unsigned char abandon(EditLine* editor, int /*key*/) {
    of(editor).is_abandoned_ = true;
    return CC_NEWLINE;
  }

  EditLine* editor_ = nullptr;
  History* history_ = history_init();
  std::string prompt_;
  bool is_abandoned_ = false;
};

LocalConsole::LocalConsole() : Console(this_terminal()) {
  // A closed pipe or a file size limit is then an error from the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void LocalConsole::catch_interruptions(bool sigterm_too) {
  sigemptyset(&caught_);
  sigaddset(&caught_, SIGINT);
  if (sigterm_too) sigaddset(&caught_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &caught_, nullptr);
  signal_watcher_ = std::jthread(std::bind_front(&LocalConsole::watch_signals, this));
}

LocalConsole::~LocalConsole() {
  if (signal_watcher_.request_stop()) pthread_kill(signal_watcher_.native_handle(), SIGINT);
}

void LocalConsole::watch_signals(const std::stop_token& stop) {
  for (int signal = 0; sigwait(&caught_, &signal) == 0 && !stop.stop_requested();) {
    if (interrupt()) continue;
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &caught_, nullptr);
    std::raise(signal);
  }
}

bool LocalConsole::write(Stream stream, std::string_view text) {
  if (write_all(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO, text)) return true;
  if (stream == Stream::out && errno != EPIPE) write_failure_ = system_failure("write the output").problem();
  return false;
}

std::optional<TypedLine> LocalConsole::read_line(std::string_view prompt, Patience /*patience*/) {
  if (!editor_) editor_ = std::make_unique<LineEditor>();
  auto line = editor_->read(prompt);
  if ((!line || line->is_abandoned) && terminal().takes_input) write(Stream::err, line ? "^C\n" : "\n");
  return line;
}

}  // namespace rowcall::cli
