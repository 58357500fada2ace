#include "tasks/worker.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tasks/context.h"

namespace rowcall::tasks {
namespace {

// Printing in an endless loop would otherwise go on until a timeout, which most tasks do not have.
constexpr std::size_t flood_bytes = 256 * limits::mebibyte;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("create a pipe to a Python worker");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

std::string read_available(const Descriptor& pipe) {
  int size = 0;
  ioctl(pipe.get(), FIONREAD, &size);
  std::string bytes(size, '\0');
  if (size > 0) bytes.resize(std::max<ssize_t>(read(pipe.get(), bytes.data(), bytes.size()), 0));
  return bytes;
}

// Python's way to give both: a negative code is a signal.
std::string describe_exit(std::int64_t code) {
  if (code >= 0) return fmt::format("exited with status {}", code);
  const int signal = static_cast<int>(-code);
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("was killed by signal {}", signal);
  return fmt::format("was killed by SIG{} ({})", name, signal == SIGKILL ? "out of memory?" : sigdescr_np(signal));
}

}  // namespace

Worker::Worker(Parents& parents, const Interpreter& interpreter, bool loads_spark, Transcript& transcript,
               std::stop_token stop, std::string_view environment)
    : transcript_(transcript), stop_(std::move(stop)) {
  // A parent may die just as it is asked. Nothing has run then, so a new one gets a try.
  for (int tries = 0; tries < 2; ++tries) {
    parent_ = parents.get(interpreter, loads_spark);
    connect(environment);
    if (next_message()) return;
    if (stop_.stop_requested()) throw canceled();
    // The parent is well if it says why there is no worker.
    if (const std::string status = read_available(status_); !status.empty()) {
      const auto code = parse_integer(status);
      throw Error("WORKER_DIED", "the Python process " + (code ? describe_exit(*code) : status));
    }
    parents.discard(parent_);
  }
  const std::string cause = parent_->last_words();
  throw Error("PYTHON_UNAVAILABLE", fmt::format("{} could not start a worker: {}", interpreter.executable.string(),
                                                cause.empty() ? "it ended without a message" : cause));
}

void Worker::connect(std::string_view environment) {
  on_stop_.reset();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("create a socket to a Python worker");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor their_socket(ends[1]);
  Pipe out;
  Pipe err;
  Pipe status;
  Pipe lifeline;
  output_ = {std::move(out.reader), std::move(err.reader)};
  status_ = std::move(status.reader);
  lifeline_ = std::move(lifeline.writer);
  lifeline_reader_ = std::move(lifeline.reader);

  // Edge-triggered events come in the order of the writes, which keeps the two streams in theirs.
  events_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  const auto watch = [&](const Descriptor& source, std::uint32_t mode) {
    epoll_event event{EPOLLIN | mode, {.fd = source.get()}};
    if (epoll_ctl(events_.get(), EPOLL_CTL_ADD, source.get(), &event) != 0)
      throw system_failure("watch a Python worker");
  };
  for (const Descriptor& stream : output_) watch(stream, EPOLLET);
  watch(socket_, 0);
  watch(status_, 0);

  parent_->fork_worker(
      std::array{their_socket.get(), out.writer.get(), err.writer.get(), lifeline_reader_.get(), status.writer.get()},
      environment, stop_);
  on_stop_.emplace(stop_, [this] { kill(); });
}

void Worker::kill() const {
  write_all(lifeline_.get(), "x");
  shutdown(socket_.get(), SHUT_RDWR);
}

void Worker::read_output(bool is_stderr) {
  const Descriptor& stream = output_[is_stderr ? 1 : 0];
  const std::string bytes = read_available(stream);
  // A write that began before this read and then filled the pipe gives no edge, so ask for one if bytes are left.
  epoll_event event{EPOLLIN | EPOLLET, {.fd = stream.get()}};
  if (!bytes.empty() && epoll_ctl(events_.get(), EPOLL_CTL_MOD, stream.get(), &event) != 0)
    throw system_failure("watch a Python worker");
  if (!bytes.empty()) transcript_.print(bytes, is_stderr);
}

std::optional<std::string> Worker::next_message() {
  bool has_message = false;
  bool has_ended = false;
  while (!has_message && !has_ended) {
    std::array<epoll_event, 4> events{};
    const int count = epoll_wait(events_.get(), events.data(), events.size(), -1);
    if (count < 0 && errno != EINTR) throw system_failure("wait for a Python worker");
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      const int source = event.data.fd;
      has_message = has_message || source == socket_.get();
      has_ended = has_ended || source == status_.get();
      if (source == output_[0].get() || source == output_[1].get()) read_output(source == output_[1].get());
    }
    if (transcript_.printed_bytes() > flood_bytes) {
      kill();
      throw Error("LIMIT_EXCEEDED",
                  fmt::format("the Python process was ended because it printed more than the limit of {} MiB",
                              flood_bytes / limits::mebibyte),
                  {}, "write large output to a file");
    }
  }
  read_output(false);
  read_output(true);
  return has_message && !stop_.stop_requested() ? receive_frame(socket_.get()) : std::nullopt;
}

std::string Worker::receive() {
  if (!ending_) {
    if (auto message = next_message()) return *std::move(message);
    ending_ = ending();
  }
  throw Error(*ending_);
}

Error Worker::ending() {
  // Its socket closes a moment before it has an exit code. One that only closed the socket is of no more use.
  constexpr int patience_ms = 1000;
  pollfd status{status_.get(), POLLIN, 0};
  const bool has_ended = poll(&status, 1, patience_ms) > 0;
  kill();
  read_output(false);
  read_output(true);
  if (stop_.stop_requested()) return canceled();
  if (memory_guard_ && memory_guard_->has_tripped()) {
    return {"OUT_OF_MEMORY",
            fmt::format("the Python process was ended because it used more than the memory limit of {} MiB",
                        with_commas(memory_guard_->limit_mib())),
            {},
            "fetch fewer rows at once, or raise the job's memory_limit_mib in rowcall.yml"};
  }
  const auto code = parse_integer(read_available(status_));
  return {"WORKER_DIED", "the Python process " + (code        ? describe_exit(*code)
                                                  : has_ended ? "was ended because its parent process died"
                                                              : "closed its connection to Rowcall")};
}

void Worker::send(std::string_view message) { send_frame(socket_.get(), message); }

void Worker::limit_memory(std::int64_t limit_mib) {
  // The lifeline names its group. In a sandbox the worker knows itself by another number.
  memory_guard_.emplace(-fcntl(lifeline_reader_.get(), F_GETOWN), limit_mib, [this] { kill(); });
}

bool Worker::hand_over(int descriptor) { return send_descriptors(socket_.get(), std::array{descriptor}); }

void Worker::while_alive(const std::function<void(const std::stop_token&)>& work) {
  // A stop request shuts the socket down.
  while_silent({{status_.get(), POLLIN, 0}, {socket_.get(), 0, 0}}, work);
}

}  // namespace rowcall::tasks
