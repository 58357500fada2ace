// Health, metrics and the table of routes.
#include <array>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "api/routes.h"
#include "base/optimisations.h"

namespace rowcall::api {
namespace {

Response health(const Call& call) {
  if (call.site.stopping.stop_requested()) throw Error("SERVER_STOPPING", "the server is stopping");
  try {
    call.site.readers.check();
  } catch (const Error&) {  // Anyone may ask, so the cause is not given.
    throw Refusal(503, "TEMPORARILY_UNAVAILABLE", "the run store cannot be read");
  }
  if (!call.site.service.takes_guests)
    throw Refusal(503, "TEMPORARILY_UNAVAILABLE", "commands cannot reach the server");
  return Json{{"status", "ok"}};
}

std::int64_t resident_bytes() {
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

Response metrics(const Call& call) {
  std::string text;
  const auto declare = [&](const char* name, const char* type, const char* help) {
    text += fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
  };
  const auto gauge = [&](const char* name, const char* help, std::int64_t value) {
    declare(name, "gauge", help);
    text += fmt::format("{} {}\n", name, value);
  };
  const auto by_result = [&](const char* name, const char* help, std::map<engine::State, std::int64_t> counts) {
    declare(name, "counter", help);
    counts.insert({{engine::State::success, 0}, {engine::State::failed, 0}});  // So that the first is an increase.
    for (const auto& [state, count] : counts)
      text += fmt::format("{}{{result=\"{}\"}} {}\n", name, name_of(state), count);
  };
  const service::Tally tally = call.site.service.runs().tally();
  gauge("rowcall_runs_active", "Runs that are going.", tally.runs_going);
  gauge("rowcall_runs_queued", "Runs that wait for their job's limit.", tally.runs_queued);
  gauge("rowcall_attempts_active", "Attempts of tasks and iterations that are going.", tally.attempts_running);
  by_result("rowcall_runs_total", "Runs and repairs that have ended.", tally.runs_ended);
  by_result("rowcall_attempts_total", "Attempts that have ended.", tally.attempts_ended);
  const Statements::Counts sql = call.site.statements.counts();
  gauge("rowcall_sql_sessions", "Sessions that SQL drivers have open.", sql.sessions);
  gauge("rowcall_sql_statements_active", "Statements of clients that are going.", sql.running);
  gauge("process_resident_memory_bytes", "Resident memory.", resident_bytes());
  declare("rowcall_optimisations_total", "counter", "Times that each optimisation was taken.");
  for (std::size_t i = 0; i < optimisation_names.size(); ++i) {
    text += fmt::format("rowcall_optimisations_total{{name=\"{}\"}} {}\n", optimisation_names.at(i),
                        times_taken(static_cast<Optimisation>(i)));
  }
  declare("rowcall_http_request_seconds", "summary", "Time spent answering requests.");
  for (const auto& [key, total] : call.site.requests.totals()) {
    const auto& [method, pattern, status] = key;
    text += fmt::format("{0}_count{{{1}}} {2}\n{0}_sum{{{1}}} {3}\n", "rowcall_http_request_seconds",
                        fmt::format(R"(method="{}",route="{}",status="{}")", method, pattern, status), total.count,
                        total.seconds);
  }
  return {std::move(text), "text/plain; version=0.0.4"};
}

Response list_routes(const Call& /*call*/) {
  constexpr std::array names{"open", "read", "full"};
  Json routes = Json::array();
  for (const Route& route : all_routes()) {
    routes.push_back(
        {{"method", route.method}, {"path", route.pattern}, {"access", names.at(static_cast<int>(route.access))}});
  }
  return Json{{"routes", std::move(routes)}};
}

}  // namespace

Routes operation_routes() {
  return {{"GET", own("/health"), Access::open, health},
          {"GET", own("/metrics"), Access::read, metrics},
          {"GET", own("/routes"), Access::read, list_routes}};
}

}  // namespace rowcall::api
