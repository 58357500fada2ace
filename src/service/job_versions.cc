#include "service/job_versions.h"

#include <algorithm>

#include <fmt/format.h>

namespace rowcall::service {
namespace {

bool is_error(const Problem& problem) { return problem.severity == Severity::error; }

}  // namespace

InvalidJob::InvalidJob(std::vector<Problem> problems)
    : UsageError(*std::ranges::find_if(problems, is_error)), problems_(std::move(problems)) {}

bundle::Loaded JobFinder::check(const bundle::Request& request) {
  if (auto loaded = bundle::load(request, *this)) return std::move(*loaded);
  try {
    JobVersion version = reload(saved_job(request), request);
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
  return reload(saved_job(request), request);
}

JobVersion JobFinder::current_version(const store::RunRecord& run, const TextMap& parameters) {
  bundle::Request request{.parameters = run.request.parameters, .strict = run.request.strict};
  request.parameters.insert(parameters.begin(), parameters.end());
  return reload({run.job_id, "", run.name, run.definition_id, run.origin}, request);
}

JobVersion JobFinder::reload(const store::JobRecord& saved, bundle::Request request) {
  const store::Origin& origin = saved.origin;
  request.folder = origin.folder;
  request.job = origin.job;
  request.target = origin.target;
  request.variables.insert(origin.variables.begin(), origin.variables.end());
  request.environment.clear();
  request.needs_one_job = true;
  auto loaded = fs::exists(request.folder) ? bundle::load(request, *this) : std::nullopt;
  if (loaded && (loaded->jobs.empty() || loaded->jobs.contains(saved.id)))
    return complete(std::move(*loaded), saved.id);
  Problem notice{"JOB_FILES_GONE",
                 fmt::format("job '{}' is no longer in {}, so it runs as it was saved", saved.name, origin.folder)};
  notice.severity = Severity::warning;
  return {model::deserialize(store()->definition(saved.definition_id)), saved.id, origin, {}, {notice}};
}

JobVersion JobFinder::complete(bundle::Loaded loaded, std::optional<model::JobId> id) {
  if (std::ranges::any_of(loaded.problems, is_error)) throw InvalidJob(std::move(loaded.problems));
  const bundle::Request& again = loaded.again;
  JobVersion version{loaded.jobs,
                     id ? *id : loaded.chosen.value(),
                     {again.folder.string(), again.job, again.target, again.variables},
                     {},
                     std::move(loaded.problems)};
  for (const auto& [job_id, job] : loaded.jobs) {
    version.from_files.push_back(job_id);
    for (const model::Task& task : job->tasks) {
      const auto* call = std::get_if<model::RunJobTask>(&task.body().action);
      if (call == nullptr || version.jobs.contains(call->job_id) || store() == nullptr) continue;
      for (const store::JobRecord& child : store()->find_jobs(std::to_string(call->job_id))) {
        version.jobs.merge(model::deserialize(store()->definition(child.definition_id)));
      }
    }
  }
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
  auto query = store() != nullptr ? store()->find_query(id_or_name) : std::nullopt;
  if (!query) return std::nullopt;
  return bundle::SavedQuery{std::move(query->id), std::move(query->name), std::move(query->text)};
}

std::optional<model::JobId> JobFinder::find_job(std::string_view id_or_name) {
  if (store() == nullptr) return std::nullopt;
  const auto found = store()->find_jobs(id_or_name);
  return found.size() == 1 ? std::optional(found.front().id) : std::nullopt;
}

store::Store* JobFinder::store() {
  if (!store_ && fs::exists(home_.store_file())) store_.emplace(home_.store_file());
  return store_ ? &*store_ : nullptr;
}

}  // namespace rowcall::service
