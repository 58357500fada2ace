#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/saved_settings.h"
#include "service/home/home.h"
#include "service/storage/records.h"

// Turns what a user names into a job that can run: from files when there are any, else from the home.
namespace rowcall::service {

struct JobVersion {
  model::JobSet jobs;  // With every child.
  model::JobId id = 0;
  store::Origin origin;
  std::vector<model::JobId> from_files;  // These are saved in the home when the job runs.
  std::vector<Problem> warnings;
  Actor identity;                          // As whom it runs.
  std::vector<bundle::Declared> declared;  // By its bundle, unless that is deployed.

  const model::Job& job() const { return *jobs.at(id); }
};

class InvalidJob : public UsageError {
 public:
  explicit InvalidJob(std::vector<Problem> problems);
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  std::vector<Problem> problems_;
};

class JobFinder : private bundle::HomeObjects {
 public:
  // The run store is opened only if it exists and a job needs it.
  // Settings that are not saved yet may name only what the `editor` may read. So may any for the job's own identity.
  explicit JobFinder(Home home, std::optional<Actor> editor = std::nullopt);
  ~JobFinder() override;

  // These throw UsageError if there is no such job.
  bundle::Loaded check(const bundle::Request& request);
  model::JobId identify(bundle::Request request);
  bundle::Loaded check_settings(const bundle::SavedSettings& settings, const bundle::Request& request);
  // These throw InvalidJob if it has errors.
  JobVersion load(bundle::Request request);
  JobVersion load_saved(const store::JobRecord& saved, const bundle::Request& request);
  // For a run that has no job.
  JobVersion load_submitted(const std::string& settings, model::JobId id, const bundle::Request& request);
  // The run's job as it is now, or as it last ran if it is gone.
  JobVersion current_version(const store::RunRecord& run, const TextMap& parameters);

 private:
  fs::path home_folder() const override { return home_.folder(); }
  fs::path workspace_folder() const override { return home_.workspace_folder(); }
  std::optional<bundle::SavedQuery> find_query(std::string_view id_or_name) override;
  std::optional<model::JobId> find_job(std::string_view id_or_name) override;
  bool may_read(const fs::path& file) override;

  // Whose permissions count for what a job names.
  struct Reader {
    Actor actor;
    fs::path deployment;  // The job's own files.
  };

  store::Store* store();
  Actor identity_of(model::JobId id, const std::string& settings, std::optional<PrincipalId> otherwise = std::nullopt);
  Reader reader_for(Actor actor, const fs::path& folder) const;
  bundle::Loaded load_settings(const bundle::SavedSettings& settings, const bundle::Request& request);
  JobVersion load_submitted(const std::string& settings, model::JobId id, const bundle::Request& request,
                            PrincipalId submitter);
  store::JobRecord saved_job(const bundle::Request& request);
  std::optional<JobVersion> reload(const store::Origin& origin, model::JobId id, bundle::Request request);
  void take_changed_children(JobVersion& version);
  JobVersion as_stored(store::Id definition_id, model::JobId id, const store::Origin& origin);
  JobVersion complete(bundle::Loaded loaded, std::optional<model::JobId> id);

  Home home_;
  std::optional<Actor> editor_;
  Reader reader_;
  TeamPtr team_;
  std::unique_ptr<store::Store> store_;
  std::set<model::JobId> loading_;  // Saved jobs may start each other in a cycle, which only a run refuses.
};

// Fifteen digits, like those of jobs from files.
model::JobId new_job_id();

}  // namespace rowcall::service
