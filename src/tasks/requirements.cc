#include "tasks/requirements.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace rowcall::tasks {
namespace {

struct Line {
  std::string option;  // -r, -c, -e, -f or nothing.
  std::string value;
};

Line split_line(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 4> options{
      {{"-r", "--requirement"}, {"-c", "--constraint"}, {"-e", "--editable"}, {"-f", "--find-links"}}};
  text = trim(text);
  for (const auto& spellings : options) {
    for (const std::string_view spelling : spellings) {
      if (!text.starts_with(spelling)) continue;
      text.remove_prefix(std::min(text.find_first_not_of(" \t=", spelling.size()), text.size()));
      const bool is_quoted = text.size() > 1 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
      return {std::string(spellings[0]), std::string(is_quoted ? text.substr(1, text.size() - 2) : text)};
    }
  }
  return {"", std::string(text)};
}

// A path may end in extras, which only pip reads.
std::string without_extras(const std::string& value) {
  return value.ends_with(']') ? value.substr(0, value.rfind('[')) : value;
}

// The word after such an option may be a path, but it is no package.
bool takes_location(std::string_view option) {
  constexpr std::array<std::string_view, 9> options{
      "-i", "--index-url", "--extra-index-url", "--cert", "--client-cert", "--cache-dir", "--log", "--report", "--src"};
  return std::ranges::find(options, option) != options.end();
}

// Whether pip takes the word for a file or a folder, and not for a package's name.
bool is_package_path(const std::string& word, const fs::path& folder) {
  if (word.starts_with('/') || word.starts_with('.') || word.ends_with(".whl")) return true;
  std::error_code not_a_path;
  return (word.find('/') != std::string::npos || word.ends_with(".tar.gz") || word.ends_with(".zip")) &&
         fs::exists(folder / word, not_a_path);
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::error_code not_a_folder;
  std::vector<fs::path> entries(fs::directory_iterator(folder, not_a_folder), fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

// A part that exists as written is no pattern, so a bundle may live in a folder named "[old]".
std::vector<fs::path> expand(const fs::path& pattern) {
  std::vector<fs::path> matches{pattern.root_path()};
  for (const fs::path& part : pattern.relative_path()) {
    for (const fs::path& folder : std::exchange(matches, {})) {
      if (fs::exists(folder / part)) {
        matches.push_back(folder / part);
        continue;
      }
      for (const fs::path& entry : sorted_entries(folder)) {
        if (fnmatch(part.c_str(), entry.filename().c_str(), FNM_PERIOD) == 0) matches.push_back(entry);
      }
    }
  }
  return matches;
}

// Earlier builds leave their wheels in dist/, and pip cannot install two versions of a package.
void drop_older_wheels(std::vector<fs::path>& files) {
  const auto package = [](const fs::path& file) {
    return file.extension() == ".whl" ? split(file.filename().string(), '-').front() : file.string();
  };
  std::map<std::string, fs::path> newest;
  for (const fs::path& file : files) {
    fs::path& best = newest[package(file)];
    if (best.empty() || fs::last_write_time(file) >= fs::last_write_time(best)) best = file;
  }
  std::erase_if(files, [&](const fs::path& file) { return newest[package(file)] != file; });
}

class Digest {
 public:
  Digest(const fs::path& folder, const FileFilter& is_visible) : folder_(folder), is_visible_(is_visible) {
    XXH3_128bits_reset(state_.get());
  }

  void add_text(std::string_view text) {
    const std::string framed = fmt::format("{}:{}", text.size(), text);
    XXH3_128bits_update(state_.get(), framed.data(), framed.size());
  }

  void add_local(const std::string& option, const fs::path& path) {
    if (is_visible_ && !is_visible_(path)) return;
    // An editable installation points at its folder.
    add_text(option + (option == "-e" ? path : path.filename()).string());
    if (option == "-r" || option == "-c") return add_requirements_file(path);
    add_content(path);
  }

  std::string text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  void add_requirements_file(const fs::path& file) {
    if (!seen_.insert(fs::canonical(file)).second) return;
    const std::string text = read_bytes(file);
    add_text(text);
    for (const std::string& each : split(text, '\n')) {
      const Line line = split_line(std::string_view(each).substr(0, each.find(" #")));
      // As pip reads them: options start at this file, packages at the working folder.
      const bool is_package = line.option.empty() || line.option == "-e";
      const fs::path path = is_package ? folder_ / without_extras(line.value) : file.parent_path() / line.value;
      const bool is_path = !is_package || line.value.find_first_of("./") != std::string::npos;
      std::error_code not_a_path;
      if (is_path && fs::exists(path, not_a_path)) add_local(line.option, path);
    }
  }

  void add_content(const fs::path& path) {
    if (is_visible_ && !is_visible_(path)) return;
    if (fs::is_regular_file(path)) return add_file(path);
    for (const fs::path& entry : sorted_entries(path)) {
      // What building or running the project leaves behind, and other environments.
      const std::string name = entry.filename();
      if (name.starts_with('.') || name.ends_with(".egg-info") || name == "__pycache__") continue;
      if (fs::is_directory(entry) && (fs::is_symlink(entry) || fs::exists(entry / "pyvenv.cfg"))) continue;
      if ((name == "build" || name == "dist") && !fs::exists(path / "__init__.py")) continue;
      add_text(name);
      add_content(entry);
    }
    add_text("/");
  }

  void add_file(const fs::path& file) {
    const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string block(65536, '\0');
    while (const ssize_t size = source ? read(source.get(), block.data(), block.size()) : -1) {
      if (size < 0) throw system_failure("read " + file.string());
      XXH3_128bits_update(state_.get(), block.data(), size);
    }
  }

  const fs::path& folder_;
  const FileFilter& is_visible_;
  std::set<fs::path> seen_;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), &XXH3_freeState};
};

}  // namespace

Requirements resolve_requirements(const std::vector<std::string>& lines, const fs::path& folder, std::string_view salt,
                                  const FileFilter& is_visible) {
  Requirements requirements;
  Digest digest(folder, is_visible);
  digest.add_text(salt);
  for (const std::string& text : lines) {
    const Line line = split_line(text);
    if (!line.value.starts_with('/')) {
      requirements.file_text += text + "\n";
      digest.add_text(text);
      continue;
    }
    std::vector<fs::path> matches = expand(line.value);
    if (is_visible) std::erase_if(matches, std::not_fn(is_visible));
    if (matches.empty()) {
      throw Error("LIBRARY_NOT_FOUND", fmt::format("the library {} matches no file", line.value), {},
                  "build it first, or declare it under the bundle's 'artifacts'");
    }
    drop_older_wheels(matches);
    for (const fs::path& path : matches) {
      line.option.empty() ? requirements.local_packages.push_back(path) : requirements.arguments.push_back(line.option);
      requirements.arguments.push_back(path);
      digest.add_local(line.option, path);
    }
  }
  requirements.digest = digest.text();
  return requirements;
}

Requirements resolve_pip_arguments(const std::vector<std::string>& arguments, const fs::path& folder,
                                   std::string_view salt, const FileFilter& is_visible) {
  std::vector<std::string> local_lines;
  std::vector<std::string> others;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (takes_location(*argument) && argument + 1 != arguments.end()) {
      others.push_back(*argument);
      others.push_back(*++argument);
      continue;
    }
    Line line = split_line(*argument);
    if (!line.option.empty() && line.value.empty() && argument + 1 != arguments.end()) line.value = *++argument;
    const std::string path = without_extras(line.value);
    const bool is_path = !line.option.empty() || is_package_path(path, folder);
    const bool is_local = is_path && path.find("://") == std::string::npos;
    if (is_local) local_lines.push_back(line.option + (folder / path).lexically_normal().string());
    if (is_local && path == line.value) continue;
    if (!line.option.empty()) others.push_back(line.option);
    others.push_back(line.value);
  }
  Requirements requirements =
      resolve_requirements(local_lines, folder, fmt::format("{}\n{}", salt, join(others, "\n")), is_visible);
  requirements.arguments.insert(requirements.arguments.end(), others.begin(), others.end());
  return requirements;
}

}  // namespace rowcall::tasks
