#include "cli/task_server.h"

#include "api/http_server.h"
#include "tasks/facilities.h"

namespace rowcall::cli {
namespace {

struct TaskServer {
  TaskServer(service::Service& service, service::Runs::Caller caller, warehouse::SessionOptions options)
      : site(service, {.port = 0, .is_for_dbt = true}, std::move(caller), std::move(options)) {}
  TaskServer(const TaskServer&) = delete;
  TaskServer& operator=(const TaskServer&) = delete;
  // So that no statement outlasts the attempt that sent it.
  ~TaskServer() {
    site.stopping.request_stop();
    site.statements.close();
  }

  api::Site site;
  const api::HttpServer http{site};
};

}  // namespace

void offer_task_servers(service::Service& service) {
  service.runners().facilities().open_server = [&service](service::Runs::Caller caller,
                                                          warehouse::SessionOptions options) {
    const auto server = std::make_shared<TaskServer>(service, std::move(caller), std::move(options));
    return std::shared_ptr<const std::string>(server, &server->http.url());
  };
}

}  // namespace rowcall::cli
