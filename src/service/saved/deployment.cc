#include "service/saved/deployment.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/secrecy.h"
#include "bundle/configuration.h"
#include "bundle/copy.h"
#include "bundle/mail_settings.h"
#include "bundle/paths.h"
#include "service/access/job_access.h"
#include "service/access/principals.h"
#include "service/saved/bundle_grants.h"
#include "service/warehouses/declared_objects.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

constexpr std::string_view folder_setting = "deployments_folder";

bool is_error(const Problem& problem) { return problem.severity == Severity::error; }

// As it stands inside a stored definition.
std::string in_json(const fs::path& folder) {
  const std::string quoted = json_quote(folder.native());
  return quoted.substr(1, quoted.size() - 2);
}

// The top of the copy that a job is loaded from.
std::optional<fs::path> copy_of(const Home& home, const store::JobRecord& job) {
  const auto rest = bundle::path_below(home.deployments_folder(), home.folder() / job.origin.folder);
  return rest ? std::optional(home.deployments_folder() / *rest->begin()) : std::nullopt;
}

// A bundle is deployed whole, so the argument is never a job's key or one of its included files.
bundle::Loaded load_original(const Home& home, bundle::Request request) {
  if (!request.job.empty()) {
    const fs::path named = bundle::tidy(request.folder / request.job);
    if (bundle::root_files(named).empty() && std::ranges::count(bundle::root_files(named.parent_path()), named) == 0) {
      throw UsageError("NOT_A_BUNDLE", "this is neither a databricks.yml nor a folder with one", {named.string()},
                       "a bundle is deployed whole; a single job can be saved through the API's jobs/create");
    }
    request.job = named;
  }
  return JobFinder(home).check(request);
}

// What the copy lacks is an error even where a bundle may lack it, since the original has it.
void check_copy(const bundle::Loaded& original, const bundle::Copy& copy, std::vector<Problem> problems) {
  for (Problem& problem : problems) {
    if (const auto rest = bundle::path_below(copy.manifest.top, problem.place.file))
      problem.place.file = copy.original_top / *rest;
    const auto is_same = [&](const Problem& known) {
      return known.code == problem.code && known.place == problem.place;
    };
    if (!problem.code.ends_with("_NOT_FOUND") || std::ranges::any_of(original.problems, is_same)) continue;
    problem = {problem.code, "this would not be deployed", problem.place,
               ".gitignore or sync.exclude leaves it out, or it is outside sync.paths or behind a link to a folder",
               problem.excerpt};
  }
  std::erase_if(problems, std::not_fn(is_error));
  if (!problems.empty()) throw InvalidJob(std::move(problems));
}

void remove_unused(const Home& home) {
  const auto replaced_by = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  std::vector<fs::path> unused = bundle::entries_of(home.deployments_folder());
  std::error_code ignored;
  std::erase_if(unused, [&](const fs::path& copy) { return fs::last_write_time(copy, ignored) > replaced_by; });
  if (unused.empty()) return;
  store::Store store(home.store_file());
  store.read_consistently([&] {
    for (const store::JobRecord& job : store.jobs({})) std::erase(unused, copy_of(home, job));
    std::erase_if(unused,
                  [&](const fs::path& copy) { return store.unfinished_runs_mention(copy.filename().native()); });
  });
  for (const fs::path& copy : unused) fs::remove_all(copy, ignored);
}

}  // namespace

Deployments::Deployments(OwnedHome& owner, SavedJobs& jobs, Warehouses& warehouses)
    : owner_(owner), jobs_(jobs), warehouses_(warehouses) {
  const fs::path folder = owner.home().deployments_folder();
  std::optional<std::string> earlier;
  owner.peek([&](store::Store& store) { earlier = store.setting(folder_setting); });
  if (!earlier || *earlier == folder.native()) return;
  owner.write([&](store::Store& store) {
    store.replace_in_definitions(in_json(*earlier), in_json(folder));
    store.set_setting(folder_setting, folder.string());
  });
}

Deployment Deployments::deploy(const bundle::Request& request) {
  const Home& home = owner_.home();
  bundle::Loaded original = load_original(home, request);
  if (std::ranges::any_of(original.problems, is_error)) throw InvalidJob(std::move(original.problems));
  if (!original.contents || original.contents->name.empty()) {
    throw UsageError("NOT_A_BUNDLE", "only a bundle with a name can be deployed", {original.again.folder.string()},
                     "give it a databricks.yml with bundle.name, and its jobs under resources.jobs");
  }

  const std::scoped_lock deploying(mutex_);
  const fs::path folder = home.deployments_folder() / random_hex(12);
  Deployment deployment{.bundle = original.contents->name, .target = original.again.target};
  try {
    const bundle::Copy copy = bundle::copy_bundle(original, folder, home.folder());
    const bundle::Loaded copied = JobFinder(home).check(
        {.folder = copy.bundle_folder, .target = deployment.target, .variables = original.again.variables});
    check_copy(original, copy, copied.problems);
    for (const auto& [id, job] : copied.jobs) {
      deployment.jobs.push_back({.id = id,
                                 .key = job->key,
                                 .name = job->name,
                                 .origin = {copy.bundle_folder.lexically_relative(home.folder()), job->key,
                                            deployment.target, original.again.variables},
                                 .kind = store::JobKind::deployed,
                                 .settings = copy.manifest.without_paths(job->settings_json)});
    }
    std::ranges::sort(deployment.jobs, {}, &store::JobRecord::key);
    deployment.files = copy.files;
    deployment.bytes = copy.bytes;
    create_declared(original.contents->declared, warehouses_, {original.again.folder, deployment.target});
    switch_to(*original.contents, deployment);
  } catch (const std::exception&) {
    // Only aged, since a commit that failed may have landed all the same.
    std::error_code ignored;
    fs::last_write_time(folder, fs::file_time_type::clock::now() - std::chrono::hours(1), ignored);
    remove_unused(home);
    throw;
  }
  std::ranges::move(original.problems, std::back_inserter(deployment.warnings));
  std::ranges::move(bundle::check_mail(original.jobs, home.folder()), std::back_inserter(deployment.warnings));
  remove_unused(home);
  return deployment;
}

void Deployments::switch_to(const bundle::Contents& contents, Deployment& deployment) {
  const SavedJobs::Edit edit = jobs_.edit();
  std::vector<store::JobRecord> before;
  TeamPtr team;
  owner_.peek([&](store::Store& store) {
    before = store.jobs({});
    team = stored_team({store});
  });
  std::vector<std::string> settings;
  settings.reserve(deployment.jobs.size());
  for (const store::JobRecord& job : deployment.jobs) settings.push_back(job.settings);
  if (auto unknown = unknown_principals(
          *team, settings, apply_grants(contents.declared, *team, [&]() -> auto& { return warehouses_.embedded(); })))
    deployment.warnings.push_back(
        {.code = "PRINCIPAL_DOES_NOT_EXIST", .message = *std::move(unknown), .severity = Severity::warning});
  std::vector<model::JobId> removed;
  for (store::JobRecord& job : before) {
    const auto copy = copy_of(owner_.home(), job);
    if (!copy || job.id != bundle::job_id_in(contents.identity, job.key)) continue;
    std::error_code gone;
    fs::last_write_time(*copy, fs::file_time_type::clock::now(), gone);
    if (std::ranges::count(deployment.jobs, job.id, &store::JobRecord::id) > 0) continue;
    removed.push_back(job.id);
    deployment.removed.push_back(std::move(job));
  }
  edit.save({home_owner, team}, deployment.jobs, removed, now_ms(), [&](store::Store& store) {
    store.set_setting(folder_setting, owner_.home().deployments_folder().string());
  });
}

void Deployments::remove_unused_copies() {
  if (const std::unique_lock deploying(mutex_, std::try_to_lock); deploying) remove_unused(owner_.home());
}

void Deployments::hold_still(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  work();
}

}  // namespace rowcall::service
