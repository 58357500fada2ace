#include "cli/watch.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/pause.h"
#include "bundle/paths.h"
#include "cli/commands.h"
#include "cli/ownership.h"
#include "model/notebook_includes.h"

namespace rowcall::cli {
namespace {

using Stamps = std::map<fs::path, fs::file_time_type>;

// The job's own files, and the code and settings in its folder. Not data, which a run may itself write there.
class Sources {
 public:
  explicit Sources(const Context& context) : home_(context.home.folder()) {
    const fs::path named = bundle::tidy(context.resolve(context.options.job));
    files_.insert(named);
    folder_ = bundle::is_file(named)     ? named.parent_path()
              : bundle::is_folder(named) ? named
                                         : context.invocation.folder;
    const bundle::Loaded loaded = service::JobFinder(context.home).check(context.job_request());
    if (!loaded.again.folder.empty()) folder_ = loaded.again.folder;
    if (loaded.contents) files_.insert(loaded.contents->settings_files.begin(), loaded.contents->settings_files.end());
    for (const Problem& problem : loaded.problems) files_.insert(problem.place.file);
    for (const auto& [id, job] : loaded.jobs) {
      for (const model::Task& task : job->tasks) add(task.body());
    }
  }

  Stamps stamps() const {
    constexpr std::array extensions{".py", ".sql", ".ipynb", ".yml", ".yaml", ".toml"};
    constexpr int entries_max = 50'000;
    Stamps stamps;
    std::error_code gone;
    const auto note = [&](const fs::path& file) {
      if (bundle::is_file(file)) stamps[file] = fs::last_write_time(file, gone);
    };
    std::ranges::for_each(files_, note);
    int entries = 0;
    for (std::deque<fs::path> pending{folder_}; !pending.empty() && entries < entries_max; pending.pop_front()) {
      for (const fs::path& path : bundle::entries_of(pending.front())) {
        ++entries;
        if (is_made_by_tools(path)) continue;
        if (fs::is_directory(fs::symlink_status(path, gone))) pending.push_back(path);
        if (std::ranges::count(extensions, bundle::extension_of(path)) > 0) note(path);
      }
    }
    return stamps;
  }

  // With the job's own files as they were before a run, so that a save during it counts. It may write others itself.
  Stamps stamps_after_run(const Stamps& before) const {
    Stamps after = stamps();
    for (const fs::path& file : files_) {
      if (before.contains(file)) after[file] = before.at(file);
    }
    return after;
  }

 private:
  void add(const model::Task& task) {
    if (const auto* sql = std::get_if<model::SqlTask>(&task.action)) files_.insert(sql->code.origin.file);
    if (const auto* script = std::get_if<model::ScriptTask>(&task.action)) files_.insert(script->file);
    if (const auto* notebook = std::get_if<model::NotebookTask>(&task.action)) {
      for (const model::Code* code : model::codes_of(*notebook)) files_.insert(code->origin.file);
    }
  }

  bool is_made_by_tools(const fs::path& path) const {
    constexpr std::array names{"node_modules", "build", "dist", "__pycache__"};
    const std::string name = path.filename();
    return name.starts_with('.') || std::ranges::count(names, name) > 0 || path == home_ ||
           bundle::is_file(path / "pyvenv.cfg");
  }

  fs::path home_;
  fs::path folder_;
  std::set<fs::path> files_;
};

// False after Ctrl-C. An editor may save in several steps, so it waits until nothing changes any more.
bool await_save(const Sources& sources, const Stamps& before, const std::stop_token& stop) {
  constexpr Millis interval_ms = 200;
  for (Stamps last = before; pause_for(interval_ms, stop);) {
    Stamps now = sources.stamps();
    if (now == last && now != before) return true;
    last = std::move(now);
  }
  return false;
}

}  // namespace

int watch_job(const Context& context) {
  Console& console = context.console;
  for (std::optional<Sources> sources(std::in_place, context);;) {
    const Stamps before = sources->stamps();
    const std::stop_token during_run = console.interruption();
    const int status = reporting_errors(console, [&] { return own_or_visit(context); });
    if (during_run.stop_requested()) return status;
    const Stamps seen = sources->stamps_after_run(before);
    console.note("\nWatching for changes. Ctrl-C leaves.");
    if (!await_save(*sources, seen, console.interruption())) return status;
    try {
      sources = Sources(context);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run reports it, and the same files are watched.
    }
  }
}

}  // namespace rowcall::cli
