#include "tasks/notebook_requests.h"

#include <fmt/format.h>

#include "tasks/file_requests.h"
#include "tasks/refusals.h"

namespace rowcall::tasks {

Json NotebookRequests::answer(std::string_view kind, const nlohmann::json& request) {
  if (kind == "files.paths") return paths_.emplace(facilities_, context_).text();  // Mounts may have changed.
  if (kind.starts_with("files.")) return answer_for_files(kind, request, facilities_.locations, context_);
  if (kind == "notebook.context") return describe_context();
  if (kind == "notebook.api") return api_access();
  if (kind == "notebook.install") return install(request.at("arguments"), request.at("folder").get<std::string>());
  if (kind == "notebook.own_python") return own_python().string();
  if (kind == "notebook.mask") return context_.redactor()->redact(request.at("text").get_ref<const std::string&>());
  if (kind == "notebook.poll") return children_.poll(request.at("number"));
  if (kind == "notebook.start")
    return children_.start(paths(), request.at("path"), request.at("arguments"), request.at("timeout_ms"), slot);
  if (kind == "notebook.stop") {
    children_.stop(request.at("number"));
  } else if (kind == "notebook.not_on_serverless") {
    note_not_on_serverless(request.at("what"), context_);
  } else if (kind == "notebook.restart") {
    wants_restart = true;
  } else {
    context_.transcript.show(model::Displayed{request.at("type"), request.at("text"), request.at("content")});
  }
  return nullptr;
}

const PathMap& NotebookRequests::paths() { return paths_ ? *paths_ : paths_.emplace(facilities_, context_); }

Json NotebookRequests::describe_context() const {
  const Attempt& attempt = context_.attempt;
  const auto* notebook = std::get_if<model::NotebookTask>(&attempt.task->action);
  return {{"path", notebook != nullptr ? Json(notebook->path) : Json()},
          {"user", attempt.actor.name()},
          {"job_id", attempt.identity.job_id},
          {"job_name", attempt.identity.job_name},
          {"job_run_id", attempt.identity.job_run_id},
          {"run_id", attempt.identity.run_id},
          {"task_key", attempt.task->key},
          {"url", facilities_.tokens.url()}};
}

Json NotebookRequests::api_access() {
  const std::string url = facilities_.tokens.url();
  if (url.empty()) {
    throw Error("NO_SERVER", "a task can call Rowcall's API only while `rowcall serve` runs it", {},
                "start the server first, or name another workspace with WorkspaceClient(host=...) or (profile=...)");
  }
  if (!token_) context_.note_secret(token_.emplace(facilities_.tokens, context_.attempt.actor.id).text());
  return {{"url", url}, {"token", token_->text()}};
}

Json NotebookRequests::install(std::vector<std::string> arguments, const fs::path& folder) {
  for (std::string& argument : arguments) {
    const std::size_t start = argument.starts_with("--") ? argument.find('=') + 1 : 0;
    const std::string_view value = std::string_view(argument).substr(start);
    if (value.starts_with('/') || value.starts_with("dbfs:/") || value.starts_with("file:/"))
      argument = argument.substr(0, start) + paths().local(value).string();
  }
  interpreter = libraries_.extend(context_, interpreter.value(), arguments, folder);
  has_installed = true;
  return interpreter->executable.string();
}

}  // namespace rowcall::tasks
