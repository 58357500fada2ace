#include <fmt/format.h>

#include "base/json_text.h"
#include "bundle/configuration.h"
#include "bundle/new_bundles.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

constexpr std::string_view bundle_file = R"(bundle:
  name: {}

include:
  - resources/*.yml

variables:
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own, whatever this says.
    default: default

targets:
  dev:
    default: true
    mode: development
)";

constexpr std::string_view job_file = R"(resources:
  jobs:
    regions:
      name: regions
      tasks:
        - task_key: read_regions
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: ../src/read_regions.sql

        # Runs its nested task once for each row that read_regions gives.
        - task_key: each_region
          depends_on:
            - task_key: read_regions
          for_each_task:
            inputs: "{{tasks.read_regions.output.rows}}"
            concurrency: 2
            task:
              task_key: report_region
              sql_task:
                warehouse_id: ${var.warehouse_id}
                file:
                  path: ../src/report_region.sql
                parameters:
                  region: "{{input.region}}"
                  min_amount: "{{input.min_amount}}"
)";

constexpr std::string_view lookup_file =
    R"(-- The control table: one row for each iteration. Replace it with a query on a table of your own.
SELECT region, min_amount
FROM VALUES ('north', 100), ('south', 50), ('west', 20) AS regions(region, min_amount)
)";

constexpr std::string_view report_file = R"(-- Runs once for each row. The job passes the row's values as parameters.
SELECT :region AS region, count(*) AS orders, sum(amount) AS revenue
FROM VALUES ('north', 120), ('north', 80), ('south', 75), ('south', 60), ('west', 30) AS orders(region, amount)
WHERE region = :region AND amount >= :min_amount
)";

constexpr std::string_view settings_file =
    R"(# Settings that Databricks lacks. The other files deploy there as they are.
jobs:
  regions:
    loops:
      each_region:
        key: region
)";

}  // namespace

std::string new_bundle_name(const fs::path& folder) {
  const std::string name = tidy(folder).filename().string();
  return name.empty() ? "starter" : name;
}

NewFiles starter_bundle(const std::string& name) {
  return {{"databricks.yml", fmt::format(bundle_file, json_quote(name))},
          {"rowcall.yml", std::string(settings_file)},
          {"resources/regions.job.yml", std::string(job_file)},
          {"src/read_regions.sql", std::string(lookup_file)},
          {"src/report_region.sql", std::string(report_file)}};
}

void check_is_free(const fs::path& folder, const NewFiles& files) {
  std::vector<fs::path> taken = root_files(folder);
  for (const auto& [file, text] : files) {
    std::error_code absent;
    if (fs::exists(fs::symlink_status(folder / file, absent))) taken.push_back(folder / file);
    for (const fs::path& above : {tidy(folder), (folder / file).parent_path()}) {
      if (is_file(above)) taken.push_back(above);
    }
  }
  if (!taken.empty()) {
    throw UsageError("FILE_EXISTS", "this file already exists, so nothing was written", {taken.front().string()},
                     "name a new folder: rowcall init FOLDER");
  }
}

std::vector<fs::path> write_bundle(const fs::path& folder, const NewFiles& files) {
  check_is_free(folder, files);
  std::vector<fs::path> written;
  for (const auto& [file, text] : files) write_file(written.emplace_back(folder / file), text);
  return written;
}

}  // namespace rowcall::bundle
