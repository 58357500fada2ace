// Running a notebook outside any job: whole, or a cell at a time.
#include "api/cell_text.h"
#include "api/folders.h"
#include "api/run_requests.h"

namespace rowcall::api {
namespace {

// A job whose one task is the notebook.
service::JobVersion notebook_job(const Call& call, const std::string& path, const TextMap& widgets = {},
                                 const TextMap& parameters = {}) {
  const Json action{{"notebook_path", path}, {"base_parameters", widgets}};
  const Json settings{{"name", path}, {"tasks", Json::array({{{"task_key", "notebook"}, {"notebook_task", action}}})}};
  service::JobVersion version = submitted_version(call, to_text(settings), parameters);
  if (const auto* lack = std::get_if<model::UnsupportedTask>(&version.job().tasks.front().action))
    throw UsageError(lack->reason.code, lack->reason.message);
  return version;
}

Response run_notebook(const Call& call) {
  return start_run(call, 0, [&](const TextMap& parameters) {
    service::JobVersion version =
        notebook_job(call, call.input["path"].text(), call.input["parameters"].text_map(), parameters);
    check_version(call.input, std::get<model::NotebookTask>(version.job().tasks.front().action).code.text);
    return version;
  });
}

Response open_session(const Call& call) {
  const std::string path = call.input["path"].text();
  const tasks::Attempt attempt{.caller = call.site.caller,
                               .actor = call.actor,
                               .permissions = call.site.service.runs().permissions_of(call.actor)};
  const std::string id = call.site.cell_sessions.open(path, notebook_job(call, path), attempt);
  call.audit("notebook.session", path);
  return Json{{"session_id", id}};
}

Response close_session(const Call& call) {
  call.site.cell_sessions.close(call.actor, call.path.at("id"));
  return done();
}

Response start_cell(const Call& call) {
  service::CellSessions& sessions = call.site.cell_sessions;
  const std::string& id = call.path.at("id");
  const service::CellSessions::TypedCell cell{cell_text(call.input["text"]),
                                              static_cast<int>(call.input["number"].integer(1, 100'000)),
                                              call.input["parameters"].text_map()};
  if (!sessions.start(call.actor, id, notebook_job(call, sessions.path_of(call.actor, id)), cell))
    throw Refusal(409, "RESOURCE_CONFLICT", "another cell is still running");
  return done();
}

Response show_cell(const Call& call) {
  return call.site.cell_sessions.wait(call.actor, call.path.at("id"),
                                      call.input["wait_ms"].maybe_integer(0, 50'000).value_or(0));
}

}  // namespace

Routes notebook_routes() {
  return {{"POST", own("/notebooks/run"), Access::full, run_notebook},
          {"POST", own("/notebooks/sessions"), Access::full, open_session},
          {"DELETE", own("/notebooks/sessions/{id}"), Access::full, close_session},
          {"POST", own("/notebooks/sessions/{id}/cell"), Access::full, start_cell},
          {"GET", own("/notebooks/sessions/{id}/cell"), Access::full, show_cell}};
}

}  // namespace rowcall::api
