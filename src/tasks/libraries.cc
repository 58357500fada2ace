#include "tasks/libraries.h"

#include <ranges>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include "tasks/confinement.h"
#include "tasks/python_process.h"
#include "tasks/requirements.h"

namespace rowcall::tasks {
namespace {

// It is written last, so a folder without it is the remains of a crash.
constexpr std::string_view complete_marker = "rowcall-complete";
// Long enough that a loop's other iterations do not each repeat a failure, short enough for a later retry to try.
constexpr Millis failure_memory_ms = 30'000;

std::string artifact_key(const model::Artifact& artifact) { return artifact.folder + '\0' + artifact.build_command; }

// The kernel drops the lock when its holder dies.
Descriptor lock_file(const fs::path& file, const std::stop_token& stop) {
  fs::create_directories(file.parent_path());
  Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  while (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (!lock || errno != EWOULDBLOCK) throw system_failure("lock " + file.string());
    if (stop.stop_requested()) throw canceled();
    poll(nullptr, 0, 20);
  }
  return lock;
}

bool builds_with_setuptools(const fs::path& project) {
  const fs::path settings = project / "pyproject.toml";
  for (const std::string& line : split(fs::exists(settings) ? read_text_file(settings) : "", '\n')) {
    if (trim(line).starts_with("build-backend")) return line.find("setuptools") != std::string::npos;
  }
  return true;
}

// The line of a tool's output that most likely says why it failed.
std::string cause_in(const std::string& log) {
  const std::vector<std::string> lines = split(trim(log), '\n');
  for (const std::string& line : std::views::reverse(lines)) {
    if (to_lower(line).find("error") != std::string::npos) return std::string(trim(line));
  }
  return lines.empty() ? "" : std::string(trim(lines.back()));
}

}  // namespace

// The work for one list of libraries.
class LibraryCache::Installation {
 public:
  Installation(LibraryCache& cache, const Context& context, Interpreter base, fs::path working_folder)
      : cache_(cache),
        context_(context),
        stop_(context.stop),
        base_(std::move(base)),
        working_folder_(std::move(working_folder)) {}

  void build(const model::Artifact& artifact) {
    std::vector<std::string> command{"/bin/sh", "-c", artifact.build_command};
    if (artifact.build_command.empty()) {
      command = {own_python(), "-I", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", "."};
      // Ours is at hand, so this needs no network. And pip asks twice for the version, which may hold the time.
      if (builds_with_setuptools(artifact.folder))
        command = {own_python(), "-I", "-c",
                   "from setuptools.build_meta import __legacy__ as it; it.build_wheel('dist')"};
    }
    // The command is that of whoever deployed the bundle, so a confined task has no say in it.
    const TextMap variables = context_.confinement ? context_.attempt.caller->environment : context_.environment();
    run("BUILD_FAILED", "build the wheel in " + artifact.folder,
        {{base_.executable, base_.caller}, false, artifact.folder, tool_environment(variables)},
        [&](PythonProcess& process) { process.run_command(command); });
  }

  // Installed code is tied to the interpreter's version.
  std::string salt() const {
    const fs::path real = fs::canonical(base_.executable);
    return fmt::format("{} {} {}", base_.executable.string(), real.string(), fs::file_size(real));
  }

  // In place, because an environment's scripts hold its path.
  void install(const Requirements& requirements, const fs::path& folder) {
    fs::remove_all(folder);
    write_file(folder / "requirements.txt", requirements.file_text);
    // Unlike uv, pip counts the packages that the environment inherits as installed.
    const auto pip = [&](std::vector<std::string> options, const std::vector<std::string>& packages) {
      options.insert(options.begin(), {own_python(), "-I", "-m", "pip", "--python", folder / "bin/python", "install",
                                       "--no-user", "--no-warn-script-location"});
      options.insert(options.end(), packages.begin(), packages.end());
      return options;
    };
    Launch launch{base_, false, working_folder_, tool_environment(context_.environment())};
    if (base_.confinement) {
      Confinement installing = *base_.confinement;
      installing.sandbox.writable.push_back(folder);
      launch.interpreter.confinement = std::make_shared<const Confinement>(std::move(installing));
      launch.environment["HOME"] = "/tmp";
    }
    run("LIBRARY_INSTALL_FAILED", "install the task's libraries", launch, [&](PythonProcess& process) {
      process.create_environment(folder);
      // The user's interpreter may hold an older build of the same version, which pip would take for the wheel.
      if (base_.caller && !requirements.local_packages.empty()) {
        process.run_command(pip({"--no-deps", "--ignore-installed"}, requirements.local_packages));
      }
      process.run_command(pip({"-r", folder / "requirements.txt"}, requirements.arguments));
    });
    const Descriptor opened(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
    if (!opened || syncfs(opened.get()) != 0) throw system_failure("sync " + folder.string());
    fs::create_directory(folder / complete_marker);  // Unlike a write, this follows no link.
    sync_path(folder);
  }

  FileFilter filter() const {
    return base_.confinement ? FileFilter(std::bind_front(&Confinement::holds_library, base_.confinement)) : nullptr;
  }

  // What the last command printed.
  const std::string& log() const { return log_; }

 private:
  TextMap tool_environment(TextMap environment) const {
    for (const char* name : {"PYTHONHOME", "PYTHONPATH", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT"})
      environment.erase(name);
    // A build command finds the user's tools first, as it does under Databricks' own command, and then ours.
    std::string& path = environment.try_emplace("PATH", "/usr/bin:/bin").first->second;
    if (base_.caller) path = base_.executable.parent_path().string() + ":" + path;
    path += ":" + own_python().parent_path().string();
    environment["PYTHONDONTWRITEBYTECODE"] = "1";
    environment["PIP_DISABLE_PIP_VERSION_CHECK"] = "1";
    environment["PIP_NO_INPUT"] = "1";
    // With a fixed time, the same source gives the same wheel and so finds its environment again.
    environment.try_emplace("SOURCE_DATE_EPOCH", "315532800");
    return environment;
  }

  // Tools run in a worker, so that they are stopped and never outlive the owner, like any user's code.
  void run(const char* code, const std::string& action, const Launch& launch,
           const std::function<void(PythonProcess&)>& steps) {
    model::Output output;
    Transcript transcript(output);
    try {
      Parents own;  // So that nothing stays in a sandbox that can write to the environment.
      PythonProcess process(launch.interpreter.confinement ? own : cache_.parents_, launch, transcript, stop_, nullptr);
      steps(process);
    } catch (const Error& error) {
      for (const model::CellOutput& cell : output.cells) {
        for (const auto& printed : cell.shown) log_ += std::get<model::Printed>(printed).text;
      }
      const Problem& problem = error.problem();
      if (problem.code == "CANCELED" || problem.code == "PYTHON_UNAVAILABLE") throw;
      const std::string cause =
          problem.code == "COMMAND_FAILED" && !trim(log_).empty() ? cause_in(log_) : problem.message;
      throw Error(code, fmt::format("cannot {}: {}", action, first_characters(cause, 500)));
    }
  }

  LibraryCache& cache_;
  const Context& context_;
  const std::stop_token& stop_;
  Interpreter base_;
  fs::path working_folder_;
  std::string log_;
};

Interpreter LibraryCache::interpreter(Context& context) {
  const model::Libraries& libraries = context.attempt.task->libraries;
  const std::shared_ptr<const Caller>& caller = context.attempt.caller;
  Interpreter base = interpreter_for(caller);
  base.confinement = context.confinement;
  if (libraries.requirements.empty()) return base;
  const auto in = [&](const fs::path& environment) {
    return Interpreter{environment / "bin/python", base.caller, false, base.confinement};
  };

  std::string key = join(libraries.requirements, "\n");
  if (base.confinement) key += '\0' + base.confinement->libraries_folder.native();
  for (const model::Artifact& artifact : libraries.artifacts) key += '\0' + artifact_key(artifact);
  if (const auto environment = recall(context, key)) return in(*environment);

  // One lock for all: a build rewrites the wheels that another installation may be reading. A confined one may take
  // for ever, so it holds that only while it builds.
  const Descriptor lock = lock_file(folder_of(base) / "lock", context.stop);
  Descriptor building =
      base.confinement && !libraries.artifacts.empty() ? lock_file(folder_of({}) / "lock", context.stop) : Descriptor();
  if (const auto environment = recall(context, key)) return in(*environment);
  Installation installation(*this, context, base, base.confinement ? "/tmp" : caller->folder);
  const auto with_known = [&](const auto& use) {
    const std::scoped_lock guard(mutex_);
    return use(known(caller));
  };
  try {
    for (const model::Artifact& artifact : libraries.artifacts) {
      if (with_known([&](Known& known) { return known.built.contains(artifact_key(artifact)); })) continue;
      installation.build(artifact);
      with_known([&](Known& known) { known.built.insert(artifact_key(artifact)); });
    }
    building = {};
    const Requirements requirements =
        resolve_requirements(libraries.requirements, caller->folder, installation.salt(), installation.filter());
    const fs::path environment = folder_of(base) / requirements.digest;
    if (!fs::exists(environment / complete_marker)) installation.install(requirements, environment);
    with_known([&](Known& known) { known.environments[key] = environment; });
    return in(environment);
  } catch (const Error& error) {
    note_failure(context, key, {error.problem(), installation.log(), now_ms()});
    throw;
  }
}

Interpreter LibraryCache::extend(Context& context, Interpreter base, const std::vector<std::string>& arguments,
                                 const fs::path& folder) {
  Installation installation(*this, context, base, folder);
  const Requirements requirements =
      resolve_pip_arguments(arguments, folder, installation.salt(), installation.filter());
  const fs::path environment = folder_of(base) / requirements.digest;
  base.executable = environment / "bin/python";
  if (fs::exists(environment / complete_marker)) return base;
  const Descriptor lock = lock_file(folder_of(base) / "lock", context.stop);
  if (fs::exists(environment / complete_marker)) return base;
  recall(context, environment);  // Throws a recent failure again.
  try {
    installation.install(requirements, environment);
  } catch (const Error& error) {
    note_failure(context, environment, {error.problem(), installation.log(), now_ms()});
    throw;
  }
  return base;
}

fs::path LibraryCache::folder_of(const Interpreter& base) const {
  return base.confinement ? base.confinement->libraries_folder : folder_ / "libraries";
}

void LibraryCache::note_failure(Context& context, const std::string& key, Failure failure) {
  context.transcript.print(failure.log, true);
  if (context.stop.stop_requested()) return;
  const std::scoped_lock guard(mutex_);
  known(context.attempt.caller).environments[key] = std::move(failure);
}

std::optional<fs::path> LibraryCache::recall(Context& context, const std::string& key) {
  const std::scoped_lock guard(mutex_);
  const auto& environments = known(context.attempt.caller).environments;
  const auto found = environments.find(key);
  if (found == environments.end()) return std::nullopt;
  const auto* failure = std::get_if<Failure>(&found->second);
  if (failure == nullptr) return std::get<fs::path>(found->second);
  if (now_ms() - failure->time > failure_memory_ms) return std::nullopt;
  context.transcript.print(failure->log, true);
  throw Error(failure->problem);
}

LibraryCache::Known& LibraryCache::known(const std::shared_ptr<const Caller>& caller) {
  std::erase_if(known_, [](const auto& entry) { return entry.first.expired(); });
  return known_[caller];
}

}  // namespace rowcall::tasks
