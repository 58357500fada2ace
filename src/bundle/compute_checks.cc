#include "bundle/compute_checks.h"

#include <fmt/format.h>

#include "bundle/warehouse_settings.h"
#include "sql/settings.h"

namespace rowcall::bundle {
namespace {

std::optional<Problem> objection_to(const model::Compute::Entry& setting) {
  // A secret is read only when the task starts.
  if (setting.secret() && sql::kind_of_setting(setting.name) != sql::SettingKind::lacking) return std::nullopt;
  try {
    sql::SessionState session;
    sql::start_with_setting(session, setting.name, setting.value);
    return std::nullopt;
  } catch (const Error& error) {
    return error.problem();
  }
}

}  // namespace

bool has_clusters(const fs::path& folder, const fs::path& home) {
  try {
    return !warehouse_settings_of(folder, home).clusters.empty();
  } catch (const Error&) {
    return false;  // It is reported where the file is checked.
  }
}

void check_compute(const model::JobSet& jobs, const fs::path& folder, const fs::path& home, model::Report& report) {
  for (const auto& [id, job] : jobs) {
    const auto add = [&](Problem problem, const model::Compute::Entry& entry) {
      problem.place = entry.place;
      problem.hint += fmt::format("{}To run without it, list {} under jobs.{}.ignore_settings in rowcall.yml.",
                                  problem.hint.empty() ? "" : " ", entry.name, job->key);
      report.add(std::move(problem));
    };
    for (const model::Task& task : job->tasks) {
      if (task.disabled) continue;
      const model::Compute& compute = task.body().compute;
      for (const model::Compute::Entry& software : compute.software)
        add(model::refusal_of_software(software), software);
      for (const model::Compute::Entry& setting : compute.settings) {
        std::optional<Problem> problem = objection_to(setting);
        if (!problem) continue;
        if (has_clusters(folder, home)) problem->severity = Severity::warning;
        add(*std::move(problem), setting);
      }
    }
  }
}

}  // namespace rowcall::bundle
