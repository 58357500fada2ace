#include "service/jobs/job_versions.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/json.h"
#include "bundle/paths.h"
#include "service/access/job_access.h"
#include "service/access/principals.h"
#include "sql/quoting.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

bool is_error(const Problem& problem) { return problem.severity == Severity::error; }

}  // namespace

InvalidJob::InvalidJob(std::vector<Problem> problems)
    : UsageError(*std::ranges::find_if(problems, is_error)), problems_(std::move(problems)) {}

JobFinder::JobFinder(Home home, std::optional<Actor> editor) : home_(std::move(home)), editor_(std::move(editor)) {}

JobFinder::~JobFinder() = default;

bundle::Loaded JobFinder::check(const bundle::Request& request) {
  if (auto loaded = bundle::load(request, *this)) return std::move(*loaded);
  try {
    JobVersion version = load_saved(saved_job(request), request);
    return {std::move(version.warnings), std::move(version.jobs), version.id};
  } catch (const InvalidJob& invalid) {
    return {invalid.problems()};
  }
}

model::JobId JobFinder::identify(bundle::Request request) {
  request.needs_one_job = true;
  const auto loaded = bundle::load(request, *this);
  if (!loaded) return saved_job(request).id;
  if (loaded->chosen) return *loaded->chosen;
  // A job that no longer loads still has its history.
  if (const auto id = find_job(request.job)) return *id;
  throw InvalidJob(loaded->problems);
}

JobVersion JobFinder::load(bundle::Request request) {
  request.needs_one_job = true;
  if (auto loaded = bundle::load(request, *this)) return complete(std::move(*loaded), std::nullopt);
  return load_saved(saved_job(request), request);
}

JobVersion JobFinder::current_version(const store::RunRecord& run, const TextMap& parameters) {
  bundle::Request request{.parameters = run.request.parameters, .strict = run.request.strict};
  request.parameters.insert(parameters.begin(), parameters.end());
  if (const auto given = run.request.given_identity) request.user = stored_team({*store()})->name_of(*given);
  if (!run.origin.settings.empty())
    return load_submitted(run.origin.settings, run.job_id, request, run.request.started_by);
  if (auto version = reload(run.origin, run.job_id, request)) return std::move(*version);
  const auto saved = store()->find_job(run.job_id);
  if (saved && (saved->kind != store::JobKind::seen || run.origin.folder.empty())) return load_saved(*saved, request);
  JobVersion stored = as_stored(run.definition_id, run.job_id, run.origin);
  stored.identity.id = run.request.identity;  // Its job may have had another owner since, who never saw this code.
  return stored;
}

bundle::Loaded JobFinder::check_settings(const bundle::SavedSettings& settings, const bundle::Request& request) {
  const Temporarily reader(reader_, reader_for(editor_.value_or(Actor{}), settings.folder));
  return load_settings(settings, request);
}

bundle::Loaded JobFinder::load_settings(const bundle::SavedSettings& settings, const bundle::Request& request) {
  bundle::SavedSettings placed = settings;
  placed.folder = bundle::tidy(home_.folder() / placed.folder);
  return bundle::load_settings(placed, request, *this);
}

JobVersion JobFinder::load_saved(const store::JobRecord& saved, const bundle::Request& request) {
  const bool is_new = editor_ && (store() == nullptr || !store()->find_job(saved.id));
  const Actor identity = identity_of(saved.id, saved.settings, is_new ? std::optional(editor_->id) : std::nullopt);
  const Temporarily reader(reader_,
                           saved.kind == store::JobKind::seen ? Reader{} : reader_for(identity, saved.origin.folder));
  std::optional<JobVersion> version =
      saved.kind == store::JobKind::settings
          ? complete(load_settings({saved.id, saved.key, saved.settings, saved.origin.folder}, request), saved.id)
          : reload(saved.origin, saved.id, request);
  if (!version && saved.kind == store::JobKind::deployed) {
    throw InvalidJob({{"JOB_FILES_GONE",
                       fmt::format("the home's copy of job '{}' is gone", saved.name),
                       {(home_.folder() / saved.origin.folder).string()},
                       "deploy its bundle again"}});
  }
  if (!version) version = as_stored(saved.definition_id, saved.id, saved.origin);
  if (saved.kind == store::JobKind::deployed) take_changed_children(*version);
  if (saved.kind != store::JobKind::seen) {  // A repair asks the home for this job again, wherever it then lies.
    version->origin = {};
    version->from_files.clear();
    version->declared.clear();
    version->identity = identity;
  }
  return std::move(*version);
}

JobVersion JobFinder::load_submitted(const std::string& settings, model::JobId id, const bundle::Request& request) {
  return load_submitted(settings, id, request, editor_ ? editor_->id : home_owner);
}

JobVersion JobFinder::load_submitted(const std::string& settings, model::JobId id, const bundle::Request& request,
                                     PrincipalId submitter) {
  const Temporarily reader(reader_, Reader{identity_of(id, settings, submitter)});
  JobVersion version = complete(load_settings({id, "", settings}, request), id);
  version.identity = reader_.actor;
  version.origin.settings = settings;
  version.from_files.clear();
  return version;
}

// Nothing if the files no longer have the job.
std::optional<JobVersion> JobFinder::reload(const store::Origin& origin, model::JobId id, bundle::Request request) {
  if (origin.folder.empty()) return std::nullopt;
  request.folder = home_.folder() / origin.folder;
  request.job = origin.job;
  request.target = origin.target;
  request.variables.insert(origin.variables.begin(), origin.variables.end());
  request.environment.clear();
  request.needs_one_job = true;
  auto loaded = fs::exists(request.folder) ? bundle::load(request, *this) : std::nullopt;
  if (!loaded || (!loaded->jobs.empty() && !loaded->jobs.contains(id))) return std::nullopt;
  return complete(std::move(*loaded), id);
}

// A child in the same deployed bundle may have been changed through the API since.
void JobFinder::take_changed_children(JobVersion& version) {
  loading_.insert(version.id);
  for (const model::JobId id : version.from_files) {
    const auto child = loading_.contains(id) ? std::nullopt : store()->find_job(id);
    if (!child || child->kind != store::JobKind::settings) continue;
    for (auto& [job_id, job] : load_saved(*child, {}).jobs) version.jobs[job_id] = std::move(job);
  }
  loading_.erase(version.id);
}

JobVersion JobFinder::as_stored(store::Id definition_id, model::JobId id, const store::Origin& origin) {
  JobVersion version{model::deserialize(store()->definition(definition_id)), id, origin};
  version.identity = identity_of(id, version.job().settings_json);
  const std::string place = origin.folder.empty() ? "this home" : origin.folder;
  version.warnings.push_back(
      {.code = "JOB_FILES_GONE",
       .message = fmt::format("job '{}' is no longer in {}, so it runs as it was saved", version.job().name, place),
       .severity = Severity::warning});
  return version;
}

JobVersion JobFinder::complete(bundle::Loaded loaded, std::optional<model::JobId> id) {
  if (std::ranges::any_of(loaded.problems, is_error)) throw InvalidJob(std::move(loaded.problems));
  const bundle::Request& again = loaded.again;
  JobVersion version{loaded.jobs,
                     id ? *id : loaded.chosen.value(),
                     {again.folder.string(), again.job, again.target, again.variables},
                     {},
                     std::move(loaded.problems)};
  version.identity = identity_of(version.id, version.job().settings_json);
  if (loaded.contents) version.declared = loaded.contents->declared;
  for (const auto& [job_id, job] : loaded.jobs) {
    version.from_files.push_back(job_id);
    loading_.insert(job_id);
  }
  for (const auto& [job_id, job] : loaded.jobs) {
    for (const model::Task& task : job->tasks) {
      const auto* call = std::get_if<model::RunJobTask>(&task.body().action);
      if (call == nullptr || version.jobs.contains(call->job_id) || loading_.contains(call->job_id)) continue;
      const auto child = store() != nullptr ? store()->find_job(call->job_id) : std::nullopt;
      if (child) version.jobs.merge(load_saved(*child, {}).jobs);
    }
  }
  for (const auto& [job_id, job] : loaded.jobs) loading_.erase(job_id);
  return version;
}

store::JobRecord JobFinder::saved_job(const bundle::Request& request) {
  std::vector<store::JobRecord> found;
  if (store() != nullptr) found = store()->find_jobs(request.job);
  std::erase_if(found, [&](const auto& job) { return !request.target.empty() && job.origin.target != request.target; });
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    std::vector<std::string> choices;
    choices.reserve(found.size());
    for (const store::JobRecord& job : found) {
      choices.push_back(fmt::format("{} ({} {})", job.id, (fs::path(job.origin.folder) / job.origin.job).string(),
                                    job.origin.target));
    }
    throw UsageError("AMBIGUOUS_JOB", fmt::format("{} saved jobs are called '{}'", found.size(), request.job), {},
                     "name one by its id: " + join(choices, ", "));
  }
  if (request.job.empty()) {
    throw UsageError("JOB_NOT_FOUND", "there is no databricks.yml in this folder or above it", {},
                     "name a job file or a bundle's folder, or start a bundle with `rowcall init`");
  }
  const std::vector<std::string> keys = bundle::job_keys(request);
  const auto likely = closest(request.job, keys);
  std::string hint = keys.empty() ? "" : "this bundle's jobs are " + join(keys, ", ");
  throw UsageError("JOB_NOT_FOUND", fmt::format("no file, bundle job or saved job is called '{}'", request.job), {},
                   likely ? fmt::format("did you mean '{}'?", *likely) : std::move(hint));
}

std::optional<bundle::SavedQuery> JobFinder::find_query(std::string_view id_or_name) {
  if (store() == nullptr) return std::nullopt;
  auto query = store()->find_query(id_or_name);
  if (!query) query = store()->find_query_named(id_or_name);
  if (!query || query->is_trashed) return std::nullopt;
  require_level({*store()}, reader_.actor, query_object(query->id), Permission::run);
  const Json details = parse_json(query->details);
  return bundle::SavedQuery{std::move(query->id), std::move(query->name), std::move(query->text),
                            sql::use_statements(details.value("catalog", ""), details.value("schema", ""))};
}

std::optional<model::JobId> JobFinder::find_job(std::string_view id_or_name) {
  if (store() == nullptr) return std::nullopt;
  const auto found = store()->find_jobs(id_or_name);
  return found.size() == 1 ? std::optional(found.front().id) : std::nullopt;
}

bool JobFinder::may_read(const fs::path& file) {
  if (reader_.actor.is_admin() || (!reader_.deployment.empty() && bundle::path_below(reader_.deployment, file)))
    return true;
  const auto path = bundle::path_below(home_.workspace_folder(), file);
  return path && level_of({*store()}, reader_.actor, folder_object(("/Workspace" / path->parent_path()).native())) >=
                     Permission::view;
}

Actor JobFinder::identity_of(model::JobId id, const std::string& settings, std::optional<PrincipalId> otherwise) {
  if (store() == nullptr) return {};
  if (!team_) team_ = stored_team({*store()});
  return {job_identity({*store()}, *team_, id, settings, otherwise), team_};
}

JobFinder::Reader JobFinder::reader_for(Actor actor, const fs::path& folder) const {
  const auto rest = bundle::path_below(home_.deployments_folder(), home_.folder() / folder);
  return {std::move(actor), rest ? home_.deployments_folder() / *rest->begin() : fs::path()};
}

store::Store* JobFinder::store() {
  if (!store_ && fs::exists(home_.store_file())) store_ = std::make_unique<store::Store>(home_.store_file());
  return store_.get();
}

model::JobId new_job_id() {
  std::random_device random;
  return std::uniform_int_distribution<model::JobId>(100'000'000'000'000, 999'999'999'999'999)(random);
}

}  // namespace rowcall::service
