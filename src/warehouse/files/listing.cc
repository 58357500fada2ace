#include "warehouse/files/listing.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/text.h"
#include "sql/mapped.h"
#include "sql/values/value.h"
#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {
namespace {

constexpr std::size_t files_max = 1'000'000;
constexpr std::size_t alternatives_max = 10'000;

bool is_pattern(std::string_view name) { return name.find_first_of("*?[{") != std::string_view::npos; }

// "a{b,c}" gives "ab" and "ac".
std::vector<std::string> alternatives(const std::string& pattern) {
  std::vector<std::string> done;
  for (std::vector left{pattern}; !left.empty();) {
    const std::string next = std::move(left.back());
    left.pop_back();
    const std::size_t close = next.find('}');
    const std::size_t open = next.rfind('{', close);
    if (close == std::string::npos || open == std::string::npos) {
      done.push_back(next);
      continue;
    }
    for (const std::string& choice : split(next.substr(open + 1, close - open - 1), ','))
      left.push_back(next.substr(0, open) + choice + next.substr(close + 1));
    if (done.size() + left.size() > alternatives_max)
      throw Error("LIMIT_EXCEEDED", fmt::format("A pattern stands for over {} others.", with_commas(alternatives_max)));
  }
  return done;
}

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string_view::npos);
}

// As Spark writes the names of partitions: %3A for a colon.
std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    const bool is_code = text[i] == '%' && digits.size() == 2 && digits[0] < '8' &&
                         digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
    result += is_code ? sql::from_hex(digits)[0] : text[i];
    if (is_code) i += 2;
  }
  return result;
}

class Walk {
 public:
  Walk(const FileOptions& options, const Locations& locations, const Location& base)
      : options_(options),
        locations_(locations),
        base_bytes_(base.shown().size()),
        name_patterns_(alternatives(options.name_pattern.empty() ? "*" : options.name_pattern)) {}

  // Takes what is at the place, after following the names in `rest`, each of which may be a pattern.
  void follow(const Location& place, const ConfinedFolder::Entry& entry, std::span<const std::string> rest) {
    if (!entry.is_folder) {
      if (rest.empty() && !(options_.skips && options_.skips(place.url(), entry))) take(place, entry);
      return;
    }
    // Listing the folder for each of many plain names would take quadratic time.
    if (!rest.empty() && rest[0].find_first_of("*?[\\") == std::string::npos) {
      const Location named = locations_.below(place, rest[0]);
      if (const auto inner = locations_.find(named)) follow(named, *inner, rest.subspan(1));
      return;
    }
    std::string url = options_.skips ? (place / "x").url() : "x";
    const std::size_t folder_bytes = url.size() - 1;
    for (const ConfinedFolder::Entry& inner : locations_.list(place)) {
      if (inner.name == "_delta_log" && rest.empty() && options_.format == FileOptions::Format::parquet) {
        throw Error(
            "DELTA_INVALID_FORMAT",
            fmt::format("{} is a Delta table, whose Parquet files also hold rows that were removed.", place.shown()),
            {}, "Read it in the format delta.");
      }
      if (is_hidden(inner.name) && (rest.empty() || inner.name != rest[0])) continue;
      if (!rest.empty()) {
        if (inner.name == rest[0] || matches(rest[0], inner.name))
          follow(locations_.below(place, inner.name), inner, rest.subspan(1));
      } else if (!inner.is_folder) {
        // Nearly all of a stream's files are known, and this spares the making of their locations.
        if (!options_.skips || !options_.skips(url.replace(folder_bytes, std::string::npos, inner.name), inner))
          take(locations_.below(place, inner.name), inner);
      } else if (options_.is_recursive || inner.name.find('=') != std::string::npos) {
        follow(locations_.below(place, inner.name), inner, {});
      }
    }
  }

  std::vector<DataFile> files() && {
    std::vector<DataFile> found;
    found.reserve(files_.size());
    for (auto& [path, file] : files_) found.push_back(std::move(file));
    return found;
  }

 private:
  void take(const Location& place, const ConfinedFolder::Entry& entry) {
    if (entry.size == 0 ||
        std::ranges::none_of(name_patterns_, [&](const std::string& each) { return matches(each, entry.name); }))
      return;
    const std::string path = place.shown();
    if (valid_utf8_length(path) < path.size())
      throw Error("INVALID_PATH", fmt::format("The name of {} is not UTF-8.", printable(path)));
    if (files_.size() == files_max)
      throw Error("LIMIT_EXCEEDED",
                  fmt::format("The path holds more than the limit of {} files.", with_commas(files_max)));
    DataFile file{place, entry};
    const std::string_view parent = std::string_view(path).substr(0, path.rfind('/'));
    const std::string_view below = parent.substr(std::min(base_bytes_, parent.size()));
    for (const std::string& name : split(below, '/')) {
      const std::size_t equals = name.find('=');
      if (options_.finds_partitions && equals != std::string::npos && equals > 0)
        file.partitions.emplace_back(unescaped(name.substr(0, equals)), unescaped(name.substr(equals + 1)));
    }
    files_.emplace(path, std::move(file));
  }

  const FileOptions& options_;
  const Locations& locations_;
  const std::size_t base_bytes_;
  const std::vector<std::string> name_patterns_;
  std::map<std::string, DataFile> files_;
};

Location locate(const Locations& locations, sql::FileRequest::Reader reader, const std::string& path) {
  return reader == sql::FileRequest::Reader::data_frame ? locate_frame_path(locations, path) : locations.locate(path);
}

// A name that exists is no pattern, whatever it holds.
Location before_patterns(Location place) {
  while (is_pattern(place.path.native()) && !place.folder.find(place.path)) place.path = place.path.parent_path();
  return place;
}

void add_roots(const Locations& locations, const Location& place, std::vector<fs::path>& roots) {
  roots.push_back(place.real());
  for (const std::string& name : locations.branches(place)) {
    try {
      add_roots(locations, locations.below(place, name), roots);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has no folder, which fails a listing that gets there.
    }
  }
}

}  // namespace

Descriptor DataFile::open() const {
  ConfinedFolder::OpenFile file = location.folder.open(location.path);
  if (file.entry.size == entry.size && (file.entry.modified_time == entry.modified_time || !constants.empty()))
    return std::move(file.descriptor);
  throw Error("FAILED_READ_FILE.NO_HINT", "It changed while the statement ran.", {},
              "Write a file under a name that begins with a dot, and rename it once it is whole.");
}

std::vector<DataFile> list_files(const Locations& locations, const sql::FileRequest& request,
                                 const FileOptions& options) {
  const Location whole = locate(locations, request.reader, request.path);
  const Location base = before_patterns(whole);
  const auto entry = locations.find(base);
  if (!entry) throw Error("PATH_NOT_FOUND", fmt::format("There is no {}, or it is a link.", base.shown()));
  const std::string rest = whole.path.native().substr(base.path.native().size()) + "/" + request.pattern;
  Walk walk(options, locations, base);
  for (const std::string& name : request.files) {
    const Location named = locations.below(base, ConfinedFolder::parse(name));
    const auto file = locations.find(named);
    if (!file || file->is_folder) throw Error("PATH_NOT_FOUND", fmt::format("There is no file {}.", named.shown()));
    walk.follow(named, *file, {});
  }
  if (options.matches_loosely && is_pattern(rest)) {
    walk.follow(base, *entry, {});
    std::vector<DataFile> files = std::move(walk).files();
    const auto patterns = sql::mapped(
        alternatives(rest), [](const std::string& each) { return "/" + ConfinedFolder::parse(each).native() + "*"; });
    const std::size_t base_bytes = (base / "x").shown().size() - 2;
    std::erase_if(files, [&](const DataFile& file) {
      const std::string below = file.location.shown().substr(base_bytes);
      return std::ranges::none_of(patterns, [&](const std::string& each) { return matches(each, below); });
    });
    return files;
  }
  for (const std::string& pattern : request.files.empty() ? alternatives(rest) : std::vector<std::string>{}) {
    const fs::path names = ConfinedFolder::parse(pattern);
    walk.follow(base, *entry, std::vector<std::string>(names.begin(), names.end()));
  }
  return std::move(walk).files();
}

std::vector<fs::path> roots_of(const Locations& locations, const sql::FileRequest& request) {
  std::vector<fs::path> roots;
  for (const std::string& path : request.paths.empty() ? std::vector{request.path} : request.paths)
    add_roots(locations, before_patterns(locate(locations, request.reader, path)), roots);
  return roots;
}

}  // namespace rowcall::warehouse
