#include "bundle/load.h"

#include <algorithm>
#include <fstream>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace rowcall::bundle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Load : public testing::Test, public HomeObjects {
 protected:
  fs::path home_folder() const override { return root / "state"; }
  fs::path workspace_folder() const override { return root / "home"; }
  std::optional<SavedQuery> find_query(std::string_view /*id_or_name*/) override { return std::nullopt; }
  std::optional<model::JobId> find_job(std::string_view /*id_or_name*/) override { return std::nullopt; }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  // The libraries of a wheel task in a bundle that also has the top-level settings `more`.
  model::Libraries libraries_of(const std::string& dependencies, const std::string& more = "") {
    write("databricks.yml", fmt::format(R"(bundle: {{name: b}}
{}
resources:
  jobs:
    j:
      environments: [{{environment_key: e, spec: {{dependencies: {}}}}}]
      tasks: [{{task_key: t, environment_key: e, python_wheel_task: {{package_name: p, entry_point: main}}}}]
)",
                                        more, dependencies));
    const Loaded loaded = load({.folder = root}, *this).value();
    EXPECT_THAT(loaded.problems, IsEmpty());
    return loaded.jobs.at(loaded.chosen.value())->tasks.front().libraries;
  }

  ScratchFolder scratch;
  fs::path root = scratch.path();
};

const std::string rich_bundle = R"(bundle: {name: rich}
shared: &shared {max_retries: 1}
variables:
  floor: {default: 5}
  sizes: {type: complex, default: {list: [1, 2], name: "n${var.floor}"}}
  warehouse: {lookup: {warehouse: "w${var.floor}"}}
artifacts: {wheel: {type: whl, path: .}}
presets: {tags: {team: data}}
resources:
  jobs:
    parent:
      name: ${var.sizes.name}
      parameters: [{name: day, default: "{{job.start_time.iso_date}}"}]
      job_clusters: [{job_cluster_key: c}]
      environments: [{environment_key: e, spec: {dependencies: [./dist/a.whl]}}]
      tasks:
        - task_key: read
          sql_task: {warehouse_id: "${var.warehouse}", query: {query_text: "SELECT :day"}}
        - task_key: loop
          depends_on: [{task_key: read}]
          for_each_task:
            inputs: "{{tasks.read.output.rows}}"
            concurrency: ${var.sizes.list[1]}
            task: {<<: *shared, task_key: each, run_job_task: {job_id: "${resources.jobs.child.id}"}}
        - {task_key: note, environment_key: e, job_cluster_key: c, notebook_task: {notebook_path: note.py}}
    child:
      tasks: [{task_key: if, condition_task: {op: EQUAL_TO, left: "${var.floor}", right: a}}]
    other:
      tasks: [{task_key: if, condition_task: {op: EQUAL_TO, left: a, right: a}}]
targets:
  dev: {default: true, mode: development, variables: {floor: 6}}
  prod: {resources: {jobs: {parent: {tasks: [{task_key: read, timeout_seconds: 9}]}}}}
)";

TEST_F(Load, AgainGivesTheSameJobsWithNoEnvironment) {
  write("databricks.yml", rich_bundle);
  write("note.py", "# Databricks notebook source\n");
  const Loaded first = load({.folder = root / "below",
                             .job = "parent",
                             .environment = {{"DATABRICKS_BUNDLE_TARGET", "prod"}, {"BUNDLE_VAR_floor", "7"}},
                             .needs_one_job = true},
                            *this)
                           .value();
  ASSERT_EQ(first.jobs.size(), 2);
  EXPECT_EQ(first.jobs.at(first.chosen.value())->name, "n7");
  EXPECT_LT(first.chosen, 1'000'000'000'000'000);
  EXPECT_EQ(serialize(load(first.again, *this).value().jobs), serialize(first.jobs));
  EXPECT_NE(load({.folder = root, .job = "parent"}, *this).value().chosen, first.chosen);
  EXPECT_FALSE(load({.folder = root, .job = "absent"}, *this));
  EXPECT_THAT(job_keys({.folder = root}), ElementsAre("child", "other", "parent"));
}

TEST_F(Load, AJobsOwnSettingsBeatPresetsAndPresetsBeatTheMode) {
  write("databricks.yml", R"(bundle: {name: b}
shared: &tasks [{task_key: t, condition_task: {op: EQUAL_TO, left: a, right: a}}]
resources:
  jobs:
    plain: {tasks: *tasks, continuous: {}}
    own: {tasks: *tasks, continuous: {pause_status: UNPAUSED}, max_concurrent_runs: 9, tags: {dev: mine}}
targets:
  mode: {mode: development}
  presets: {mode: development, presets: {name_prefix: "p ", jobs_max_concurrent_runs: 2, tags: {dev: preset}}}
)");
  const auto job = [&](const char* key, const char* target) {
    return *load({root, key, target}, *this).value().jobs.begin()->second;
  };
  EXPECT_EQ(job("plain", "mode").max_concurrent_runs, 4);
  EXPECT_THAT(job("plain", "mode").settings_json, HasSubstr(R"("pause_status":"PAUSED")"));
  EXPECT_EQ(job("plain", "presets").max_concurrent_runs, 2);
  EXPECT_THAT(job("plain", "presets").settings_json, HasSubstr(R"("name":"p Untitled","tags":{"dev":"preset"})"));
  EXPECT_THAT(job("own", "presets").settings_json,
              HasSubstr(R"("UNPAUSED"},"max_concurrent_runs":9,"tags":{"dev":"mine"})"));
}

TEST_F(Load, AnyDamageGivesJobsOrAnErrorWithAPlace) {
  write("note.py", "# Databricks notebook source\ndbutils.widgets.get('day')");
  const char* values[] = {"[]",
                          "{}",
                          "~",
                          "[[1]]",
                          "[~]",
                          "{a: [b]}",
                          "-1",
                          "*shared",
                          "\"\"",
                          "\"${var.sizes}\"",
                          "\"${resources}\"",
                          "\"${workspace.host}\"",
                          "\"${var.none}\"",
                          "\"{{\""};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int valid = 0;
  constexpr int rounds = 600;
  for (int round = 0; round < rounds; ++round) {
    std::string text = rich_bundle;
    const std::size_t at = text.rfind(": ", 10 + random() % (text.size() - 10));
    if (round % 4 == 0) {
      text.erase(at - random() % 5, random() % 9);
    } else {
      // The old value stays behind, under a name that means nothing.
      const std::size_t line = text.rfind('\n', at) + 1;
      const bool is_in_braces = text.find('{', line) < at;
      const std::string gap = is_in_braces ? ", " : "\n" + std::string(text.find_first_not_of(" -", line) - line, ' ');
      text.insert(at + 1, fmt::format(" {}{}old:", values[random() % std::size(values)], gap));
    }
    SCOPED_TRACE(text);
    write("databricks.yml", text);
    const Loaded loaded = load({.folder = root, .target = round % 2 == 0 ? "prod" : ""}, *this).value();
    const bool has_error = std::ranges::count(loaded.problems, Severity::error, &Problem::severity) > 0;
    ASSERT_TRUE(!has_error || loaded.jobs.empty());
    for (const Problem& problem : loaded.problems) {
      ASSERT_TRUE(problem.place.line > 0 || problem.severity == Severity::warning) << describe(problem);
    }
    ASSERT_EQ(model::deserialize(serialize(loaded.jobs)).size(), loaded.jobs.size());
    valid += has_error ? 0 : 1;
  }
  EXPECT_GT(valid, 0);
  EXPECT_LT(valid, rounds);
}

TEST_F(Load, RequirementsKeepTheirNamesAndGetAbsolutePaths) {
  write("more needs.txt", "");
  const model::Libraries libraries = libraries_of(
      R"(["six>=1", "-r 'more needs.txt'", "--editable ${workspace.file_path}", "a @ https://example.com/a.whl"])");
  EXPECT_THAT(libraries.requirements, ElementsAre("six>=1", "-r " + (root / "more needs.txt").string(),
                                                  "--editable " + root.string(), "a @ https://example.com/a.whl"));
  EXPECT_THAT(libraries.artifacts, IsEmpty());
}

TEST_F(Load, AWheelIsBuiltByTheArtifactThatHoldsIt) {
  const model::Libraries libraries =
      libraries_of("[b/dist/*.whl]", "artifacts: {a: {type: whl, path: a}, b: {type: whl, path: b, build: make}}");
  EXPECT_THAT(libraries.requirements, ElementsAre((root / "b/dist/*.whl").string()));
  ASSERT_EQ(libraries.artifacts.size(), 1);
  EXPECT_EQ(std::pair(libraries.artifacts[0].folder, libraries.artifacts[0].build_command),
            std::pair((root / "b").string(), std::string("make")));
  EXPECT_THAT(
      libraries_of(R"(["${workspace.artifact_path}/.internal/p-1.whl"])", "artifacts: {a: {type: whl}}").requirements,
      ElementsAre((root / "dist/p-1.whl").string()));
}

TEST_F(Load, WithNoArtifactsAProjectIsBuiltOnlyIfNeededOrItHasASetupScript) {
  write("pyproject.toml", "");
  EXPECT_EQ(libraries_of("[./dist/*.whl]").artifacts.size(), 1);
  write("dist/p-1.whl", "");
  EXPECT_EQ(libraries_of("[./dist/*.whl]").artifacts.size(), 0);
  write("setup.py", "");
  EXPECT_EQ(libraries_of("[./dist/*.whl]").artifacts.size(), 1);
}

}  // namespace
}  // namespace rowcall::bundle
