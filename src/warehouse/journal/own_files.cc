#include "warehouse/journal/own_files.h"

#include <fstream>
#include <set>

#include <fmt/format.h>

#include "base/confined_folder.h"
#include "base/limits.h"
#include "base/text.h"

namespace rowcall::warehouse {
namespace {

constexpr std::array changing_kinds{"makes", "removes", "will_change"};

// The last name is not followed, since it is a link itself that is renamed or removed.
std::string real_name(const fs::path& path) {
  fs::path normal = path.lexically_normal();
  if (!normal.has_filename()) normal = normal.parent_path();
  std::error_code unreachable;
  const fs::path folder = fs::weakly_canonical(normal.parent_path(), unreachable);
  return unreachable ? normal : folder / normal.filename();
}

// By its size and its two ends, so that it costs far less than the call which reads it.
std::optional<std::uint64_t> fingerprint(const fs::path& path) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(path, absent);
  if (absent) return std::nullopt;
  std::string bytes(std::min<std::uintmax_t>(size, 4 * limits::mebibyte), '\0');
  std::ifstream file(path, std::ios::binary);
  std::uint64_t hash = size;
  for (const std::uintmax_t start : {std::uintmax_t{0}, size - bytes.size()}) {
    file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes));
    hash = hash * 31 + stable_hash(bytes);
  }
  return hash;
}

const Json& list_in(const Json& use, const char* kind) {
  static const Json none = Json::array();
  return use.contains(kind) ? use[kind] : none;
}

}  // namespace

OwnFiles::OwnFiles(Logs logs, bool is_resumed, Code code)
    : logs_(std::move(logs)), is_resumed_(is_resumed), code_(code) {
  if (!is_resumed) return;
  end_live_log();
  read_log(1, false);  // An earlier replay may have been cut off after it had done harm.
}

OwnFiles::~OwnFiles() { end_live_log(); }

// A process that is killed inside `dbutils.fs` leaves a draft.
void OwnFiles::end_live_log() {
  std::ifstream log(logs_[0], std::ios::binary);
  std::error_code stays;
  for (std::string entry; log.ignore() && std::getline(log, entry, '\0');) {
    if (ConfinedFolder::is_draft(fs::path(entry).filename().native())) fs::remove(entry, stays);
  }
  if (log.is_open()) fs::remove(logs_[0], stays);
}

bool OwnFiles::has_written(const fs::path& file) const { return written_.contains(real_name(file)); }

// An entry is a letter, a path and a zero: r for a read, w for any change of a file, and d for a new folder.
void OwnFiles::read_log(std::size_t which, bool is_of_this_life) {
  std::ifstream log(logs_.at(which), std::ios::binary);
  log.seekg(static_cast<std::streamoff>(offsets_.at(which)));
  for (std::string entry; std::getline(log, entry, '\0') && !log.eof(); offsets_.at(which) += entry.size() + 1) {
    if (entry.size() < 2) continue;
    if (entry[0] != 'r') {
      note_write(real_name(entry.substr(1)), {entry[0] == 'd', is_of_this_life, is_of_this_life, is_of_this_life});
    } else if (is_of_this_life && !changed_later_.empty()) {
      note_read(real_name(entry.substr(1)));
    }
  }
}

void OwnFiles::note_write(const std::string& path, Written written) {
  written_[path] = written;
  std::error_code absent;
  if (written.is_folder || !fs::is_directory(fs::symlink_status(path, absent))) return;
  for (fs::recursive_directory_iterator entry(path, absent), end; entry != end; entry.increment(absent))
    written_[entry->path()] = written;  // It was renamed, with all that it holds.
}

void OwnFiles::note_read(const std::string& path) {
  if (const auto own = written_.find(path); own != written_.end() && own->second.is_as_it_left_it) return;
  for (fs::path each = path; each.has_relative_path() && !objection_; each = each.parent_path()) {
    if (changed_later_.contains(each))
      objection_ = fmt::format("running again, its own code read {}, which a later write had changed", printable(path));
  }
}

std::optional<std::string> OwnFiles::check() {
  if (is_resumed_) read_log(1, true);
  read_log(0, true);
  return objection_;
}

template <typename Visit>
void OwnFiles::for_each_within(const std::string& root, Visit visit) {
  const auto first = written_.lower_bound(root + "/");
  for (auto each = written_.lower_bound(root + "0"); each != first;) {  // The deepest first.
    --each;
    visit(each->first, each->second);
  }
  if (const auto itself = written_.find(root); itself != written_.end()) visit(root, itself->second);
}

Json OwnFiles::take_fingerprints(const std::string& root) {
  Json found = Json::array();
  for_each_within(root, [&](const std::string& path, Written& written) {
    if (written.is_folder || !written.is_unread) return;
    if (path != root && fs::path(path).filename().native().find_first_of("._") == 0) return;  // No read sees it.
    written.is_unread = false;
    if (const auto hash = fingerprint(path)) found.push_back(Json::array({path, *hash}));
  });
  return found;
}

Json OwnFiles::describe(const FileUse& use) {
  Json json;
  if (code_ != Code::trusted) {
    const bool has_files = use.reads.size() + use.makes.size() + use.removes.size() + use.will_change.size() > 0;
    return has_files && code_ == Code::confined_with_volumes ? Json{{"unseen", true}} : json;
  }
  if (!use.reads.empty()) check();
  for (const fs::path& path : use.reads) {
    std::error_code unreachable;
    const std::string root = real_name(fs::weakly_canonical(path, unreachable));
    json["reads"].push_back(Json::array({root, take_fingerprints(root)}));
  }
  for (const fs::path& path : use.makes) json["makes"].push_back(real_name(path));
  for (const fs::path& path : use.removes) json["removes"].push_back(real_name(path));
  for (const fs::path& path : use.will_change) json["will_change"].push_back(real_name(path));
  return json;
}

void OwnFiles::expect(const Json& use) {
  for (const char* kind : changing_kinds) {
    for (const std::string path : list_in(use, kind)) ++changed_later_[path];
  }
}

std::optional<std::string> OwnFiles::skip(const Json& use, bool is_made_again) {
  if (use.contains("unseen")) objection_ = "it had used files, and what confined code does to them cannot be followed";
  if (check()) return objection_;
  for (const Json& read : list_in(use, "reads")) {
    const std::set<Json> before(read.at(1).begin(), read.at(1).end());
    for (const Json& file : take_fingerprints(read.at(0))) {
      if (!before.contains(file))
        return fmt::format("this time its own code put other data in {}, which it had loaded",
                           printable(file.at(0).get<std::string>()));
    }
  }
  for (const std::string root : is_made_again ? Json::array() : list_in(use, "makes")) {
    for_each_within(root, [&](const std::string& path, const Written& written) {
      if (written.is_folder) return;
      objection_ =
          fmt::format("running again, its own code undid what an earlier write had done to {}", printable(path));
    });
    for (fs::path each = root; each.has_relative_path(); each = each.parent_path()) {
      if (const auto folder = written_.find(each); folder != written_.end()) folder->second.is_as_it_left_it = false;
    }
  }
  if (objection_) return objection_;
  for (const std::string root : list_in(use, "removes")) {
    for_each_within(root, [](const std::string& path, const Written& written) {
      std::error_code holds_more;
      if (written.is_of_this_life) fs::remove(path, holds_more);
    });
  }
  for (const char* kind : changing_kinds) {
    for (const std::string path : list_in(use, kind)) {
      if (--changed_later_.at(path) == 0) changed_later_.erase(path);
    }
  }
  return std::nullopt;
}

}  // namespace rowcall::warehouse
