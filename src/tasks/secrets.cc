#include "tasks/secrets.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

namespace rowcall::tasks {
namespace {

void check_name(const std::string& name, std::string_view noun) {
  constexpr std::size_t name_bytes_max = 128;
  const auto is_allowed = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '-' || each == '_' || each == '.' || each == '@';
  };
  if (name.empty() || name.size() > name_bytes_max || name[0] == '.' || !std::ranges::all_of(name, is_allowed)) {
    throw UsageError("INVALID_NAME",
                     fmt::format("'{}' is no name for a {}", printable(first_characters(name, 200)), noun), {},
                     "use up to 128 letters, digits and - _ . @, with no dot first");
  }
}

}  // namespace

Secrets::Secrets(fs::path folder)
    : root_(std::move(folder)), folder_(root_, root_, ConfinedFolder::Readers::owner_only) {}

std::vector<std::string> Secrets::scopes() const {
  std::vector<std::string> names;
  for (const ConfinedFolder::Entry& entry : folder_.list({})) {
    if (entry.is_folder) names.push_back(entry.name);
  }
  return names;
}

void Secrets::create_scope(const std::string& scope) const {
  change([&] {
    if (find({}, scope)) throw UsageError("SCOPE_ALREADY_EXISTS", fmt::format("there is a scope '{}' already", scope));
    folder_.make_folders(scope);
  });
}

void Secrets::delete_scope(const std::string& scope) const {
  change([&] { folder_.remove(existing_scope(scope), true); });
}

std::vector<ConfinedFolder::Entry> Secrets::list(const std::string& scope) const {
  std::vector<ConfinedFolder::Entry> entries = folder_.list(existing_scope(scope));
  std::erase_if(entries, std::mem_fn(&ConfinedFolder::Entry::is_folder));
  return entries;
}

std::string Secrets::get(const std::string& scope, const std::string& key) const {
  return folder_.read(existing_secret(scope, key), value_bytes_max);
}

void Secrets::put(const std::string& scope, const std::string& key, std::string_view value, bool creates_scope) const {
  constexpr std::size_t secrets_max = 1000;
  check_name(key, "key");
  if (value.size() > value_bytes_max) throw UsageError("LIMIT_EXCEEDED", "the value is over the limit of 128 KiB");
  change([&] {
    if (creates_scope && !find({}, scope)) folder_.make_folders(scope);
    const fs::path folder = existing_scope(scope);
    const std::optional<fs::path> file = find(folder, key);
    if (!file && folder_.list(folder).size() >= secrets_max)
      throw UsageError("LIMIT_EXCEEDED", fmt::format("the scope '{}' has the limit of 1,000 secrets", scope));
    folder_.write(file.value_or(folder / key), value, true);
  });
}

void Secrets::remove(const std::string& scope, const std::string& key) const {
  change([&] { folder_.remove(existing_secret(scope, key), false); });
}

std::shared_ptr<const Redactor> Secrets::redactor() const {
  constexpr std::size_t value_bytes_least = 6;
  std::error_code absent;
  const fs::file_time_type time = fs::last_write_time(root_, absent);
  const std::scoped_lock guard(mutex_);
  if (absent || time == redactor_time_) return redactor_;
  const Descriptor lock = folder_.lock();
  auto fresh = std::make_shared<Redactor>();
  for (const std::string& scope : scopes()) {
    if (is_masked_everywhere && !is_masked_everywhere(scope)) continue;
    for (const ConfinedFolder::Entry& entry : folder_.list(scope)) {
      const std::string value = entry.is_folder ? "" : folder_.read(fs::path(scope) / entry.name, value_bytes_max);
      if (trim(value).size() >= value_bytes_least) fresh->add(value);
    }
  }
  redactor_time_ = time;
  return redactor_ = std::move(fresh);
}

std::shared_ptr<const Redactor> Secrets::redactor_or_last() const {
  try {
    return redactor();
  } catch (const std::exception&) {
    const std::scoped_lock guard(mutex_);
    return redactor_;
  }
}

std::optional<fs::path> Secrets::find(const fs::path& folder, const std::string& name) const {
  check_name(name, folder.empty() ? "scope" : "key");
  if (folder_.find(folder / name)) return folder / name;
  for (const ConfinedFolder::Entry& entry : folder_.list(folder)) {
    if (equals_ignoring_case(entry.name, name)) return folder / entry.name;
  }
  return std::nullopt;
}

fs::path Secrets::existing_scope(const std::string& scope) const {
  if (auto folder = find({}, scope)) return *std::move(folder);
  throw UsageError("SCOPE_NOT_FOUND", fmt::format("there is no secret scope '{}'", scope));
}

fs::path Secrets::existing_secret(const std::string& scope, const std::string& key) const {
  const std::optional<fs::path> folder = find({}, scope);
  if (auto file = folder ? find(*folder, key) : std::nullopt) return *std::move(file);
  // Databricks' words, which notebooks look for.
  throw UsageError("SECRET_NOT_FOUND", fmt::format("Secret does not exist with scope: {} and key: {}", scope, key), {},
                   fmt::format("`rowcall secrets put {} {}` stores one", scope, key));
}

// The folder's time tells other processes to read again. It is set first in case of a crash, and last because the
// kernel's own times are too coarse to tell two changes apart.
void Secrets::change(const std::function<void()>& work) const {
  const Descriptor lock = folder_.lock();
  fs::permissions(root_, fs::perms::owner_all);
  fs::last_write_time(root_, fs::file_time_type::clock::now());
  work();
  fs::last_write_time(root_, fs::file_time_type::clock::now());
}

}  // namespace rowcall::tasks
