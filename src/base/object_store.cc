#include "base/object_store.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>

#include "base/lake.h"
#include "base/text.h"

namespace rowcall {
namespace {

using Entry = ObjectStore::Entry;

// The variables that the makers' own tools read, and the library's name for each.
using Variables = std::initializer_list<std::pair<const char*, const char*>>;
const Variables s3_variables{{"AWS_ACCESS_KEY_ID", "access_key_id"},
                             {"AWS_SECRET_ACCESS_KEY", "secret_access_key"},
                             {"AWS_SESSION_TOKEN", "session_token"},
                             {"AWS_WEB_IDENTITY_TOKEN_FILE", "aws_web_identity_token_file"},
                             {"AWS_ROLE_ARN", "aws_role_arn"},
                             {"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "aws_container_credentials_relative_uri"}};
const Variables azure_variables{{"AZURE_STORAGE_KEY", "account_key"},
                                {"AZURE_STORAGE_ACCOUNT_KEY", "account_key"},
                                {"AZURE_STORAGE_SAS_TOKEN", "sas_token"},
                                {"AZURE_CLIENT_ID", "client_id"},
                                {"AZURE_CLIENT_SECRET", "client_secret"},
                                {"AZURE_TENANT_ID", "tenant_id"},
                                {"AZURE_FEDERATED_TOKEN_FILE", "federated_token_file"}};

void take_variables(TextMap& options, Variables variables) {
  for (const auto& [variable, option] : variables) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    if (value != nullptr && *value != '\0') options.emplace(option, value);
  }
}

// Without one of these sets, the library would ask the machine's metadata address.
bool has_credentials(const TextMap& options) {
  return std::ranges::any_of(
      split("access_key_id secret_access_key|aws_web_identity_token_file "
            "aws_role_arn|aws_container_credentials_relative_uri|"
            "account_key|sas_token|client_id tenant_id client_secret|client_id tenant_id federated_token_file",
            '|'),
      [&](const std::string& names) {
        return std::ranges::all_of(split(names, ' '), [&](const auto& name) { return options.contains(name); });
      });
}

// Of a URL's query, which may be a signature.
std::string without_queries(std::string_view message) {
  std::vector<std::string> words = split(first_characters(message, 600), ' ');
  for (std::string& word : words) {
    if (word.find("://") != std::string::npos) word.resize(std::min(word.find('?'), word.size()));
  }
  return printable(join(words, " "));
}

Entry entry_of(const Json& found, std::string name) {
  return {std::move(name), !found.contains("size"), found.value("size", std::int64_t{0}),
          found.value("time", Millis{0})};
}

ConfinedFolder::OpenFile reopened(const ConfinedFolder::OpenFile& file) {
  Descriptor again(::open(path_of(file.descriptor).c_str(), O_RDONLY | O_CLOEXEC));
  if (!again) throw system_failure("open a temporary file");
  return {std::move(again), file.entry};
}

}  // namespace

Descriptor temporary_file() {
  Descriptor file(::open(fs::temp_directory_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!file) throw system_failure("make a temporary file");
  return file;
}

Json ObjectStore::client() const {
  const Address& address = settings_.address;
  const bool is_s3 = address.scheme.starts_with("s3");
  TextMap options = settings_.options;
  for (const auto& [option, secret] : settings_.secrets) options[option] = trim(secrets_(secret.first, secret.second));
  if (settings_.credentials == "anonymous") {
    options["skip_signature"] = "true";
  } else if (settings_.credentials == "azure_cli") {
    options["use_azure_cli"] = "true";
  } else if (settings_.credentials != "machine") {
    if (settings_.secrets.empty()) take_variables(options, is_s3 ? s3_variables : azure_variables);
    if (!has_credentials(options)) {
      throw Error("PERMISSION_DENIED",
                  fmt::format("there are no credentials for {}, or only a part of them", shown_as_), {},
                  fmt::format("name secrets in its location in rowcall.yml, or set {}",
                              is_s3 ? "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY" : "AZURE_STORAGE_KEY"));
    }
  }
  if (is_s3) take_variables(options, {{"AWS_REGION", "region"}, {"AWS_DEFAULT_REGION", "region"}});
  if (const auto endpoint = options.find("endpoint");
      endpoint != options.end() && endpoint->second.starts_with("http:"))
    options["allow_http"] = "true";
  if (is_s3) return {{"url", "s3://" + address.store}, {"options", options}};
  const std::size_t at = address.store.find('@');
  const std::string host = address.store.substr(at + 1);
  const std::size_t domain = host.find('.', host.find('.') + 1);
  options["account_name"] = host.substr(0, host.find('.'));
  if (domain != std::string::npos)
    options.emplace("endpoint", fmt::format("https://{}.blob{}", options["account_name"], host.substr(domain)));
  return {{"url", "az://" + address.store.substr(0, at)}, {"options", options}};
}

std::string ObjectStore::key_of(const fs::path& path) const {
  return path.empty() ? settings_.address.path : settings_.address.path / path;
}

Json ObjectStore::call(const char* verb, const fs::path& path, Json request) const {
  request.update({{"store", client()}, {"verb", verb}, {"path", key_of(path)}});
  try {
    return call_lake(request);
  } catch (const Error& error) {
    const Problem& problem = error.problem();
    const std::string shown = path.empty() ? shown_as_ : (shown_as_ / path).native();
    if (problem.code == "PATH_NOT_FOUND" && verb != std::string_view("upload"))
      throw UsageError(problem.code, fmt::format("there is no '{}'", shown));
    if (problem.code == "PATH_ALREADY_EXISTS")
      throw UsageError(problem.code, fmt::format("there is a file '{}' already", shown));
    const bool is_denied =
        problem.code == "PERMISSION_DENIED" || problem.message.find(" 403 Forbidden") != std::string::npos;
    throw Error(is_denied ? "PERMISSION_DENIED" : "IO_ERROR",
                fmt::format("the store {} '{}': {}", is_denied ? "denies access to" : "fails on", shown,
                            without_queries(problem.message)));
  }
}

std::vector<Entry> ObjectStore::entries_of(const Json& listing, const fs::path& path) const {
  const std::string key = key_of(path);
  std::vector<Entry> entries;
  for (const Json& found : listing) {
    const std::string whole = found["path"];
    if (whole.size() > key.size()) entries.push_back(entry_of(found, whole.substr(key.empty() ? 0 : key.size() + 1)));
  }
  // Some tools mark a folder by an empty file of its name.
  std::ranges::sort(entries, {},
                    [](const Entry& each) { return std::pair(std::string_view(each.name), !each.is_folder); });
  entries.erase(std::ranges::unique(entries, {}, &Entry::name).begin(), entries.end());
  return entries;
}

std::optional<Entry> ObjectStore::find(const fs::path& path) const {
  std::optional<Entry> file;
  try {
    file = entry_of(call("find", path), path.filename());
  } catch (const Error& error) {
    if (error.problem().code != "PATH_NOT_FOUND") throw;
  }
  if (file && file->size > 0) return file;
  return call("walk", path, {{"most", 1}}).empty() ? file : Entry{path.filename(), true};
}

std::vector<Entry> ObjectStore::list(const fs::path& path) const { return entries_of(call("list", path), path); }

std::vector<Entry> ObjectStore::walk(const fs::path& path, std::size_t most, std::string_view after) const {
  return entries_of(
      call("walk", path, {{"most", most}, {"after", after.empty() ? Json() : Json(key_of(path / after))}}), path);
}

ConfinedFolder::OpenFile ObjectStore::open(const fs::path& path, std::size_t first_bytes) const {
  constexpr std::size_t copies_max = 128;
  constexpr std::int64_t copied_bytes_max = std::int64_t{2} << 30;
  std::unique_lock lock(mutex_);
  for (const auto& [copied, file] : copies_) {
    if (copied == path) return reopened(file);
  }
  lock.unlock();
  ConfinedFolder::OpenFile file{temporary_file()};
  file.entry =
      entry_of(call("download", path, {{"file", path_of(file.descriptor)}, {"most", first_bytes}}), path.filename());
  if (first_bytes != SIZE_MAX) return file;
  lock.lock();
  std::int64_t bytes = file.entry.size;
  for (const auto& each : copies_) bytes += each.second.entry.size;
  for (; !copies_.empty() && (copies_.size() >= copies_max || bytes > copied_bytes_max); copies_.pop_front())
    bytes -= copies_.front().second.entry.size;
  return reopened(copies_.emplace_back(path, std::move(file)).second);
}

void ObjectStore::write(const fs::path& path, const Descriptor& source, bool overwrite) const {
  check_writable();
  call("upload", path, {{"file", path_of(source)}, {"overwrite", overwrite}});
}

void ObjectStore::remove(const fs::path& path) const {
  check_writable();
  call("remove", path);
}

// A refusal, since the job's own code is not at fault.
void ObjectStore::check_writable() const {
  if (settings_.is_writable) return;
  throw Error("UNSUPPORTED_FEATURE", fmt::format("the real store behind {} is read-only", shown_as_), {},
              "if the job is to change it, give its location 'writable: true' in rowcall.yml");
}

}  // namespace rowcall
