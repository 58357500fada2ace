#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/confined_folder.h"
#include "tasks/redactor.h"

namespace rowcall::tasks {

// A home's secrets: a folder for each scope and a file for each key, which only their owner can read. Any number
// of threads and processes may use them. Names ignore case. A wrong name or value throws UsageError.
class Secrets {
 public:
  static constexpr std::size_t value_bytes_max = std::size_t{128} * 1024;

  explicit Secrets(fs::path folder);

  std::vector<std::string> scopes() const;
  void create_scope(const std::string& scope) const;
  // With all of its secrets.
  void delete_scope(const std::string& scope) const;

  std::vector<ConfinedFolder::Entry> list(const std::string& scope) const;
  std::string get(const std::string& scope, const std::string& key) const;
  void put(const std::string& scope, const std::string& key, std::string_view value, bool creates_scope = false) const;
  void remove(const std::string& scope, const std::string& key) const;

  // Whether a scope's values are masked where they were never read. Whoever chooses them can blank any word. Set it
  // before any other use.
  std::function<bool(const std::string& scope)> is_masked_everywhere;

  // For every value of those that is too long to turn up by chance. It costs one system call while nothing changes.
  std::shared_ptr<const Redactor> redactor() const;
  // Never throws: if the secrets cannot be read, it is the last one that could be.
  std::shared_ptr<const Redactor> redactor_or_last() const;

 private:
  std::optional<fs::path> find(const fs::path& folder, const std::string& name) const;
  fs::path existing_scope(const std::string& scope) const;
  fs::path existing_secret(const std::string& scope, const std::string& key) const;
  void change(const std::function<void()>& work) const;

  fs::path root_;
  ConfinedFolder folder_;
  mutable std::mutex mutex_;
  mutable std::optional<fs::file_time_type> redactor_time_;
  mutable std::shared_ptr<const Redactor> redactor_ = std::make_shared<Redactor>();
};

}  // namespace rowcall::tasks
