#include "tasks/interpreters.h"

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/installation.h"
#include "base/optimisations.h"
#include "tasks/confinement.h"
#include "tasks/path_map.h"

namespace rowcall::tasks {
namespace {

// The number under which python/start.py expects the control socket.
constexpr int control_number = 3;

const char* kind_of(const Interpreter& interpreter, bool loads_spark) {
  return interpreter.is_for_cluster ? "cluster" : loads_spark ? "spark" : "plain";
}

std::string key_of_run(std::int64_t run_id) { return fmt::format("run {} ", run_id); }

// Each is ended by a zero byte.
std::string sandbox_words(const Interpreter& interpreter) {
  return interpreter.confinement ? join(interpreter.confinement->sandbox.command(), std::string_view("\0", 1)) + '\0'
                                 : "";
}

bool is_program(const fs::path& file) { return access(file.c_str(), X_OK) == 0 && !fs::is_directory(file); }

// Pointers into a block of zero-ended strings, as exec takes them.
std::vector<char*> pointers_into(std::string& block) {
  std::vector<char*> pointers;
  for (std::size_t at = 0; at < block.size(); at = block.find('\0', at) + 1) pointers.push_back(&block[at]);
  pointers.push_back(nullptr);
  return pointers;
}

// The process gets a session of its own, so that the terminal's signals reach only the owner, and starts with
// default signal handling and no descriptor of ours but the two given.
pid_t spawn(std::string arguments, std::string environment, const fs::path& folder, int control, int log) {
  // Out of the way of the numbers that they are about to take.
  const Descriptor high_control(fcntl(control, F_DUPFD_CLOEXEC, control_number + 1));
  const Descriptor high_log(fcntl(log, F_DUPFD_CLOEXEC, control_number + 1));
  if (!high_control || !high_log) throw system_failure("start Python");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, high_log.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, high_log.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, high_control.get(), control_number);
  posix_spawn_file_actions_addclosefrom_np(&actions, control_number + 1);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int failure = posix_spawn(&pid, arguments.c_str(), &actions, &attributes, pointers_into(arguments).data(),
                                  pointers_into(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("PYTHON_UNAVAILABLE",
                fmt::format("cannot start {}: {}", arguments.c_str(), std::generic_category().message(failure)));
  }
  return pid;
}

}  // namespace

Interpreter interpreter_for(const std::shared_ptr<const Caller>& caller) {
  const std::string& name = caller->python;
  if (name.empty()) return {own_python()};
  const auto path = caller->environment.find("PATH");
  const bool is_bare = name.find('/') == std::string::npos && path != caller->environment.end();
  for (const std::string& folder : is_bare ? split(path->second, ':') : std::vector<std::string>{""}) {
    // Links stay as they are: a virtual environment is known by the path of its link.
    const fs::path candidate = caller->folder / folder / name;
    if (is_program(candidate)) return {candidate, caller};
  }
  throw Error("PYTHON_UNAVAILABLE", fmt::format("--python names '{}', but there is no such program", name));
}

std::string environment_block(const TextMap& environment) {
  std::string block;
  for (const auto& [name, value] : environment) block.append(name).append("=").append(value) += '\0';
  return block;
}

bool send_descriptors(int socket, std::span<const int> descriptors, std::string text, int flags) {
  iovec content{text.data(), text.size() + 1};
  std::vector<char> rights(CMSG_SPACE(descriptors.size_bytes()));
  msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  return sendmsg(socket, &message, MSG_NOSIGNAL | flags) >= 0;
}

Parent::Parent(const Interpreter& interpreter, bool loads_spark)
    : log_(memfd_create("python-log", MFD_CLOEXEC)), is_confined_(interpreter.confinement) {
  std::array<int, 2> ends{};
  if (!log_ || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("start Python");
  }
  control_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);

  const Caller* caller = interpreter.caller.get();
  TextMap environment = caller != nullptr ? caller->environment : TextMap{{"LC_ALL", "C.UTF-8"}};
  add_preload(environment);
  // Threads do not survive a fork, so the libraries must start none.
  environment["OPENBLAS_NUM_THREADS"] = "1";
  environment["JE_ARROW_MALLOC_CONF"] = "background_thread:false";
  std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with("PYTHON"); });
  environment["PYTHONHASHSEED"] = "0";  // So that a replay goes through a set in the same order.
  // -B writes no __pycache__, -s ignores the user's own packages, and -u leaves C's output unbuffered too.
  const std::string arguments =
      sandbox_words(interpreter) +
      join({interpreter.executable, caller != nullptr ? "-Bu" : "-Bsu", "-Xutf8", installed("python/start.py"),
            kind_of(interpreter, loads_spark), installed("librowcall_forking.so"), ""},
           std::string_view("\0", 1));
  pid_ = spawn(arguments, environment_block(environment), caller != nullptr ? caller->folder : "/", theirs.get(),
               log_.get());
}

Parent::~Parent() {
  control_ = {};
  // While it still loads, it does not watch the socket.
  // A sandbox ends with its first process, which is in this group.
  is_confined_ ? kill(-pid_, SIGKILL) : kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Parent::fork_worker(std::span<const int> descriptors, std::string_view environment,
                         const std::stop_token& stop) const {
  constexpr std::size_t request_bytes_max = 32'768;  // As in preload/forking.cc.
  // The parent forks ahead when a request is like the one before, as in a loop.
  std::string request(environment.size() + 1 < request_bytes_max ? environment : "");
  const std::uint64_t hash = stable_hash(request);
  request += last_request_.exchange(hash) == hash && takes(Optimisation::spare_workers) ? '+' : '-';
  while (!send_descriptors(control_.get(), descriptors, request, MSG_DONTWAIT) && !stop.stop_requested()) {
    if (errno == EPIPE || errno == ECONNRESET) return;
    if (errno != EAGAIN && errno != ETOOMANYREFS) throw system_failure("start a Python worker");
    // Hundreds of requests are waiting for the parent to load.
    poll(nullptr, 0, 20);
  }
}

bool Parent::is_dead() const {
  pollfd control{control_.get(), 0, 0};
  return poll(&control, 1, 0) > 0;
}

std::string Parent::last_words() const {
  std::array<char, 1000> tail{};
  const off_t start = std::max<off_t>(lseek(log_.get(), 0, SEEK_END) - static_cast<off_t>(tail.size()), 0);
  const std::string_view text =
      trim({tail.data(),
            static_cast<std::size_t>(std::max<ssize_t>(pread(log_.get(), tail.data(), tail.size(), start), 0))});
  return printable(text.substr(text.rfind('\n') + 1));
}

std::shared_ptr<Parent> Parents::get(const Interpreter& interpreter, bool loads_spark) {
  std::string key = fmt::format("{} {}", kind_of(interpreter, loads_spark), interpreter.executable.string());
  if (const auto& confinement = interpreter.confinement)
    key = fmt::format("{}{} {}{}", key_of_run(confinement->run_id), confinement->task_key, sandbox_words(interpreter),
                      key);
  if (interpreter.caller)
    key += '\0' + interpreter.caller->folder.string() + '\0' + environment_block(interpreter.caller->environment);
  const std::scoped_lock lock(mutex_);
  if (const auto found = parents_.find(key); found != parents_.end() && !found->second->is_dead()) return found->second;
  // A server meets a new environment with each change to a wheel, and a parent with PySpark is large.
  constexpr std::size_t kept = 8;
  if (parents_.size() >= kept) std::erase_if(parents_, [](const auto& entry) { return entry.second.use_count() == 1; });
  auto parent = std::make_shared<Parent>(interpreter, loads_spark);
  return parents_[key] = std::move(parent);
}

void Parents::discard(const std::shared_ptr<Parent>& parent) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(parents_, [&](const auto& entry) { return entry.second == parent; });
}

void Parents::end_confined(std::int64_t run_id) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(parents_, [&](const auto& entry) { return entry.first.starts_with(key_of_run(run_id)); });
}

}  // namespace rowcall::tasks
