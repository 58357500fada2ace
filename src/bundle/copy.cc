#include "bundle/copy.h"

#include <set>

#include <fmt/format.h>

#include "base/limits.h"
#include "bundle/file_patterns.h"
#include "bundle/git.h"
#include "bundle/paths.h"
#include "bundle/python_resources.h"

namespace rowcall::bundle {
namespace {

constexpr std::size_t files_max = 100'000;
constexpr std::size_t bytes_max = 1024 * limits::mebibyte;

class Selection {
 public:
  Selection(const Contents& contents, const fs::path& home) : home_(home) {
    for (const auto& [folder, pattern] : contents.include) included_.add(folder, pattern);
    for (const auto& [folder, pattern] : contents.exclude) excluded_.add(folder, pattern);
  }

  // The .gitignore files above it count as far up as `top`.
  void add_synced(const fs::path& path, const fs::path& top) {
    FilePatterns ignored;
    fs::path above = top;
    for (const fs::path& name : path == top ? fs::path() : path.lexically_relative(top)) {
      ignored.add_ignore_file_of(above);
      above /= name;
    }
    is_folder(path) ? walk(path, std::move(ignored), false, false) : add(path);
  }

  void add(const fs::path& file) {
    if (!is_file(file) || !files_.insert(file).second) return;
    bytes_ += fs::file_size(file);
    if (files_.size() <= files_max && bytes_ <= bytes_max) return;
    throw UsageError("LIMIT_EXCEEDED",
                     fmt::format("the bundle is over the limit of {} files or {} MiB", with_commas(files_max),
                                 with_commas(bytes_max / limits::mebibyte)),
                     {file.string()}, "leave data and virtual environments out with .gitignore or sync.exclude");
  }

  const std::set<fs::path>& files() const { return files_; }
  std::size_t bytes() const { return bytes_; }

 private:
  void walk(const fs::path& folder, FilePatterns ignored, bool is_ignored, bool is_included) {
    ignored.add_ignore_file_of(folder);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const fs::path& path = entry.path();
      const fs::path name = path.filename();
      const bool has_entries = is_folder(path);
      if (name == ".git" || name == ".databricks" || name == Manifest::file_name) continue;
      if (excluded_.match(path, has_entries) == true) continue;
      const bool ignores = is_ignored || ignored.match(path, has_entries) == true;
      const bool includes = included_.match(path, has_entries).value_or(is_included);
      if (!has_entries) {
        if (includes || !ignores) add(path);
      } else if (!entry.is_symlink() && !fs::equivalent(path, home_) && (!ignores || !included_.empty())) {
        walk(path, ignored, ignores, includes);
      }
    }
  }

  const fs::path& home_;
  FilePatterns included_;
  FilePatterns excluded_;
  std::set<fs::path> files_;
  std::size_t bytes_ = 0;
};

// Wheels lie in dist, which is usually ignored.
void add_libraries(const model::Libraries& libraries, const fs::path& top, Selection& selection) {
  for (const std::string& line : libraries.requirements) {
    const std::size_t start = line.starts_with('-') ? line.find(' ') + 1 : 0;
    const fs::path pattern = line.substr(start);
    if (!pattern.is_absolute() || !path_below(top, pattern)) continue;
    for (const fs::path& file : glob("/", pattern)) selection.add(file);
  }
}

}  // namespace

Copy copy_bundle(const Loaded& bundle, const fs::path& target, const fs::path& home) try {
  const Contents& contents = bundle.contents.value();
  const fs::path& folder = bundle.again.folder;
  const fs::path checkout = checkout_of(folder).value_or(folder);
  fs::path top = contents.files_folder;
  const auto widen_to = [&](const fs::path& path) {
    while (top.has_relative_path() && !path_below(top, path)) top = top.parent_path();
  };
  widen_to(checkout);
  for (const fs::path& file : contents.settings_files) widen_to(file);
  const auto copied = [&](const fs::path& path) { return tidy(target / path.lexically_relative(top)); };

  Selection selection(contents, home);
  for (const fs::path& file : contents.settings_files) selection.add(file);
  for (const fs::path& path : contents.synced) selection.add_synced(path, path_below(checkout, path) ? checkout : path);
  if (contents.uses_git) selection.add_synced(checkout, checkout);
  for (const auto& [id, job] : bundle.jobs) {
    for (const model::Task& task : job->tasks) add_libraries(task.body().libraries, top, selection);
  }

  Manifest manifest{target, copied(checkout), copied(contents.files_folder), contents.deployed_path, git_facts(folder)};
  for (const model::Artifact& artifact : contents.artifacts)
    manifest.artifacts.push_back({copied(artifact.folder), artifact.build_command});
  manifest.save();
  for (const fs::path& file : selection.files()) {
    fs::create_directories(copied(file).parent_path());
    fs::copy_file(file, copied(file));
  }
  if (!contents.from_python.empty()) write_file(copied(folder) / python_results_file, contents.from_python);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(target)) sync_path(entry.path());
  for (const fs::path& above : {target, target.parent_path(), home}) sync_path(above);
  return {std::move(manifest), copied(folder), top, std::ssize(selection.files()),
          static_cast<std::int64_t>(selection.bytes())};
} catch (const fs::filesystem_error& error) {
  throw Error(error.code() == std::errc::no_space_on_device ? "DISK_FULL" : "IO_ERROR",
              "cannot copy the bundle: " + error.code().message(), {error.path1().string()});
}

}  // namespace rowcall::bundle
