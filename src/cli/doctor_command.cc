// Each check does what a job would do, so that it fails for the same reasons.
#include <algorithm>

#include <fmt/format.h>

#include "base/installation.h"
#include "base/json.h"
#include "base/limits.h"
#include "cli/commands.h"

namespace rowcall::cli {
namespace {

constexpr std::string_view is_well = "ok";
constexpr std::string_view is_doubtful = "warning";
constexpr std::string_view has_failed = "failed";

struct Finding {
  std::string check;
  std::string_view state;
  std::string detail;
  std::string fix;
};
using Findings = std::vector<Finding>;

Finding failure(std::string check, const Problem& problem, const std::string& usual_fix) {
  const std::string place = problem.place.file.empty() ? "" : to_string(problem.place) + ": ";
  return {std::move(check), has_failed, place + problem.message, problem.hint.empty() ? usual_fix : problem.hint};
}

Finding check_installation() {
  try {
    for (const char* part : {"web/index.html", "python/start.py", "librowcall_paths.so", "librowcall_forking.so"})
      installed(part);
    return {"installation", is_well, installed("python3").parent_path().string()};
  } catch (const Error& error) {
    return failure("installation", error.problem(), "");
  }
}

Finding check_home(const Context& context) {
  const fs::path& folder = context.home.folder();
  const auto free_mib = static_cast<std::int64_t>(fs::space(folder).available / limits::mebibyte);
  const std::string detail = fmt::format("{}, with {} MiB free", folder.string(), with_commas(free_mib));
  if (free_mib < 1024) return {"home", is_doubtful, detail, "free some space, or choose another with --home"};
  if ((fs::status(folder).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none)
    return {"home", is_well, detail};
  return {"home", is_doubtful, detail + "; other users can look into it", "run `chmod 700` on it"};
}

Finding check_runs(const Context& context) {
  const auto unfinished = context.service->runs().interrupted();
  if (unfinished.empty()) return {"runs", is_well, "none is interrupted"};
  return {"runs", is_doubtful, counted(std::ssize(unfinished), "run") + " interrupted",
          fmt::format("run `{}`", context.suggest("resume"))};
}

// The notebook's exit value is the detail.
Finding check_notebook(const Context& context, const std::string& check, const std::string& source,
                       const std::string& fix) {
  model::NotebookTask notebook{"/doctor", {source, {context.resolve("doctor.py"), 1, 1}}};
  tasks::Attempt attempt;
  attempt.task = std::make_shared<model::Task>(model::Task{.key = "doctor", .action = std::move(notebook)});
  attempt.caller = std::make_shared<tasks::Caller>(
      tasks::Caller{context.invocation.folder, context.invocation.environment, context.run_request().python});
  const tasks::Outcome outcome = context.service->runners().run(attempt, context.console.interruption());
  if (outcome.error) return {check, has_failed, outcome.error->message, fix};
  return {check, is_well, outcome.output.result.value_or("")};
}

Findings check_python(const Context& context) {
  const bool is_ours = !context.options.python;
  const std::string reinstall = "install Rowcall again, and check that PYTHONPATH hides none of its packages";
  Findings found{check_notebook(context, "python",
                                "import sys\ndbutils.notebook.exit(f'{sys.version.split()[0]}, {sys.executable}')",
                                is_ours ? reinstall : "name a Python of version 3.10 or later")};
  if (found[0].state != is_well) return found;
  found.push_back(check_notebook(context, "pyspark", "spark.range(1).toPandas()\ndbutils.notebook.exit(spark.version)",
                                 is_ours ? reinstall : "install `pyspark[connect]` 4.1 for that Python"));
  if (!is_ours && found[1].state != is_well) found[1].state = is_doubtful;  // Its jobs may not use `spark`.
  return found;
}

Finding check_open_files() {
  constexpr std::int64_t plenty = 100;
  const auto count = static_cast<std::int64_t>(tasks::WorkerSlots().count());
  const std::string detail = fmt::format("enough for {} at once", counted(count, "Python attempt"));
  if (count >= plenty) return {"open files", is_well, detail};
  return {"open files", is_doubtful, detail, "raise `ulimit -Hn`, or LimitNOFILE under systemd"};
}

Findings check_warehouses_of(const Context& context) {
  const auto check = [&](const std::string& name, const service::Cluster& cluster) -> Finding {
    const auto [version, problem] =
        context.service->warehouses().probe(cluster, context.console.interruption(), "SHOW SCHEMAS");
    if (problem) {
      return failure("warehouse " + name, *problem,
                     cluster ? "check its entry in rowcall.yml" : "restore a backup of the home");
    }
    return {"warehouse " + name, is_well,
            cluster ? fmt::format("Spark {} at {}", version, cluster->address()) : "it answers"};
  };
  Findings found{check(std::string(model::embedded_warehouse), nullptr)};
  try {
    const bundle::WarehouseSettings settings = service::warehouses_at(context.home, context.invocation.folder);
    for (const auto& [name, cluster] : settings.clusters) found.push_back(check(name, cluster));
  } catch (const Error& error) {
    found.push_back(failure("rowcall.yml", error.problem(), "correct that setting"));
  }
  return found;
}

int report(const Context& context, const Findings& findings) {
  Json list = Json::array();
  std::string text;
  for (const auto& [check, state, detail, fix] : findings) {
    list.push_back({{"check", check}, {"state", state}, {"detail", detail}, {"fix", fix.empty() ? Json() : Json(fix)}});
    text += fmt::format("{:<8} {}: {}\n", state, printable(check), printable(detail));
    if (!fix.empty()) text += fmt::format("{:<8} fix: {}\n", "", printable(fix));
  }
  context.console.out(context.options.json ? to_text(list) + "\n" : text);
  return std::ranges::count(findings, has_failed, &Finding::state) > 0 ? exit_failure : exit_success;
}

}  // namespace

int run_doctor(const Context& context) {
  Findings findings{check_installation(), check_home(context), check_runs(context), check_open_files()};
  std::ranges::move(check_python(context), std::back_inserter(findings));
  std::ranges::move(check_warehouses_of(context), std::back_inserter(findings));
  return report(context, findings);
}

int report_unusable_home(const Context& context, const Problem& problem) {
  return report(context, {check_installation(), failure("home", problem, "choose another with --home")});
}

}  // namespace rowcall::cli
