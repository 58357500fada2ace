#include "service/saved/examples.h"

#include <array>

#include <fmt/format.h>

#include "base/json.h"
#include "bundle/workspace.h"
#include "model/notebook_includes.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

constexpr std::array example_names{"segments", "markets"};
constexpr std::array example_tables{"workspace.config.segments", "workspace.config.markets",
                                    "workspace.sales.transactions"};
constexpr std::string_view notebook_folder = "/Workspace/Examples";

struct Contents {
  std::map<std::string, fs::path> notebooks;  // By workspace path.
  TextMap queries;                            // By name.
  std::vector<store::JobRecord> jobs;
};

// Points the task at code in the home, where the web UI can edit it.
void move_code(Json& task, const fs::path& folder, Contents& contents) {
  if (task.contains("for_each_task")) {
    move_code(task["for_each_task"]["task"], folder, contents);
  } else if (task.contains("notebook_task")) {
    Json& path = task["notebook_task"]["notebook_path"];
    const fs::path file = folder / path.get<std::string>();
    const std::string target = (notebook_folder / file.stem()).string();
    contents.notebooks[target] = file;
    path = target;
  } else {
    Json& sql = task["sql_task"];
    const fs::path file = folder / sql["file"]["path"].get<std::string>();
    const std::string name = "example_" + file.stem().string();
    contents.queries[name] = read_text_file(file);
    sql.erase("file");
    sql["query"] = {{"query_id", name}};
    sql["warehouse_id"] = "default";
  }
}

Contents read_contents(const Home& home, const fs::path& folder) {
  Contents contents;
  for (const char* name : example_names) {
    bundle::Request request;
    request.folder = folder / name;
    for (const auto& [id, job] : JobFinder(home).check(request).jobs) {
      Json settings = parse_json(job->settings_json);
      for (Json& task : settings["tasks"]) move_code(task, request.folder, contents);
      contents.jobs.push_back(
          {.id = new_job_id(), .name = job->name, .kind = store::JobKind::settings, .settings = to_text(settings)});
    }
  }
  return contents;
}

UsageError in_the_way(std::string_view kind, std::string_view name) {
  return {"EXAMPLE_ALREADY_EXISTS", fmt::format("the examples would replace the {} '{}'", kind, name)};
}

void refuse_to_replace(const Home& home, warehouse::Warehouse& warehouse, const Contents& contents) {
  for (const char* table : example_tables) {
    if (!warehouse.objects(split(table, '.')).empty()) throw in_the_way("table", table);
  }
  for (const auto& [path, file] : contents.notebooks) {
    if (model::find_notebook(home.workspace_folder() / fs::path(path).lexically_relative("/Workspace")))
      throw in_the_way("notebook", path);
  }
  store::Store store(home.store_file());
  for (const auto& [name, text] : contents.queries) {
    if (store.find_query_named(name)) throw in_the_way("query", name);
  }
}

}  // namespace

std::vector<model::JobId> load_examples(const Home& home, warehouse::Warehouse& warehouse, SavedJobs& jobs,
                                        const fs::path& folder, const std::stop_token& stop) {
  const Contents contents = read_contents(home, folder);
  const SavedJobs::Edit edit = jobs.edit();
  refuse_to_replace(home, warehouse, contents);
  for (const char* name : example_names)
    warehouse.connect()->execute({read_text_file(folder / name / "setup.sql")}, {}, stop);
  for (const auto& [path, file] : contents.notebooks)
    bundle::Workspace(home.workspace_folder()).import_file(file, path);
  edit.save({}, contents.jobs, {}, now_ms(), [&](store::Store& store) {
    for (const auto& [name, text] : contents.queries) store.save_query({.name = name, .text = text}, now_ms());
  });
  std::vector<model::JobId> ids;
  ids.reserve(contents.jobs.size());
  for (const store::JobRecord& job : contents.jobs) ids.push_back(job.id);
  return ids;
}

}  // namespace rowcall::service
