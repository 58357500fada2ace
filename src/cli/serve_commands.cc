
#include <fmt/format.h>
#include <jemalloc/jemalloc.h>

#include "api/access.h"
#include "api/http_server.h"
#include "base/finally.h"
#include "base/pause.h"
#include "cli/commands.h"
#include "service/home/log.h"
#include "service/home/reserve.h"
#include "service/scheduling/scheduler.h"
#include "tasks/facilities.h"
#include "tasks/secrets.h"

namespace rowcall::cli {
namespace {

using service::Level;

// Gives a token only if there was no way in.
std::string first_token(service::Service& service, const api::Settings& settings) {
  return settings.token.empty() ? service.tokens().create_first().value_or("") : "";
}

void announce(const Context& context, const api::Settings& settings, const std::string& url, const std::string& token) {
  const std::string certificate = settings.local_certificate ? settings.local_certificate->certificate.string() : "";
  if (context.options.json) {
    context.console.out(to_text({{"url", url},
                                 {"token", token.empty() ? Json() : Json(token)},
                                 {"http_path", api::default_http_path},
                                 {"certificate", certificate.empty() ? Json() : Json(certificate)}}) +
                        "\n");
  } else {
    context.console.out(fmt::format("Rowcall is serving at {}\n", url));
    context.console.out(fmt::format("SQL drivers: the same host and port, the HTTP path {}{}\n", api::default_http_path,
                                    certificate.empty() ? "" : ", and TLS with the certificate " + certificate));
    if (!token.empty()) context.console.out(fmt::format("Its token, shown only this once: {}\n", token));
  }
  context.console.flush();
}

// A certificate holds a name, and an address that stands for all cannot be connected to everywhere.
std::string url_for_tasks(const api::Settings& settings, const std::string& url) {
  const std::string host = settings.uses_tls() && !settings.host_names.empty() ? settings.host_names.front()
                           : settings.host == "0.0.0.0"                        ? "127.0.0.1"
                           : settings.host == "::"                             ? "[::1]"
                                                                               : "";
  return host.empty() ? url : url.substr(0, url.find("//") + 2) + host + url.substr(url.rfind(':'));
}

void log_run_end(const service::RunRecord& run) {
  service::log(
      engine::succeeded(run.state.state) ? Level::info : Level::warning, "run_ended",
      {{"run_id", run.id}, {"job_id", run.job_id}, {"job_name", run.name}, {"result", name_of(run.state.state)}});
}

void log_failed_delivery(const service::FailedDelivery& failure) {
  service::log(failure.is_given_up ? Level::error : Level::warning, "notification_failed",
               {{"run_id", failure.run_id},
                {"destination", failure.destination},
                {"error", failure.cause},
                {"given_up", failure.is_given_up}});
}

void log_fault(const std::vector<service::Id>& runs, const Problem& cause) {
  service::log(Level::error, "runs_interrupted", {{"run_ids", runs}, {"error", summarize(cause)}});
}

void log_if_resumed(api::Site& site, service::Id run_id) try {
  site.service.runs().wait(run_id, 0);
  service::log(Level::info, "run_resumed", {{"run_id", run_id}});
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): `log_fault` has had it.
}

void log_overtaken_runs(api::Site& site, std::set<service::Id>& logged) {
  for (const auto& [run_id, later] : site.service.runs().interrupted()) {
    if (later && logged.insert(run_id).second)
      service::log(Level::warning, "run_overtaken", {{"run_id", run_id}, {"by_run_id", *later}});
  }
}

// Also takes up again the runs that a fault has interrupted.
void keep_house(api::Site& site, std::set<service::Id>& overtaken) {
  service::tend_reserve(site.service.home());
  try {
    for (const service::Id run_id : site.service.runs().resume(site.caller)) log_if_resumed(site, run_id);
    log_overtaken_runs(site, overtaken);
    site.cell_sessions.close_outdated();
    site.statements.close_idle();
    site.uploads.close_idle();
    site.service.retention().apply();
    site.service.runs().prune_receipts(0);
    site.service.deployments().remove_unused_copies();
  } catch (const std::exception& failure) {
    service::log(Level::error, "upkeep_failed", {{"error", summarize(problem_of(failure))}});
  }
  // What a large run needed would otherwise stay with the process.
  mallctl(("arena." + std::to_string(MALLCTL_ARENAS_ALL) + ".purge").c_str(), nullptr, nullptr, nullptr, 0);
}

}  // namespace

api::Settings server_settings(const Context& context) {
  api::Settings settings = context.options.server;
  if (const auto token = context.invocation.environment.find("ROWCALL_TOKEN");
      token != context.invocation.environment.end())
    settings.token = trim(token->second);
  if (const auto idle = context.invocation.environment.find("ROWCALL_SQL_IDLE_SECONDS");
      idle != context.invocation.environment.end()) {
    const std::int64_t seconds = parse_integer(idle->second).value_or(0);
    if (seconds < 1 || seconds > INT32_MAX)
      throw UsageError("INVALID_USAGE", "ROWCALL_SQL_IDLE_SECONDS must be a whole number of seconds, 1 or more");
    settings.sql_idle_ms = 1000 * seconds;
  }
  api::check_settings(settings);
  return settings;
}

int serve(const Context& context) {
  service::Service& service = *context.service;
  const tasks::Secrets& secrets = service.runners().secrets();
  service::filter_log([&](std::string_view json) { return secrets.redactor_or_last()->redact_json(json); });
  const Finally unfiltering([] { service::filter_log({}); });
  tasks::Caller caller = *context.caller();
  caller.environment.erase("ROWCALL_TOKEN");  // A notebook that prints its environment must not give it away.
  api::Settings settings = server_settings(context);
  if (!settings.uses_tls() && api::is_loopback(settings.host))
    settings.local_certificate = api::LocalCertificate::in(fs::absolute(context.home.folder()) / "tls");
  api::Site site(service, std::move(settings), std::make_shared<tasks::Caller>(std::move(caller)));
  service.runs().observe_ends(log_run_end);
  service.runs().observe_faults(log_fault);
  const api::HttpServer server(site);
  tasks::AttemptTokens& tokens = service.runners().facilities().tokens;
  tokens.serve_at(url_for_tasks(site.settings, server.url()));
  const Finally closing([&] { tokens.serve_at(""); });
  const Finally stopping([&] {
    service::log(Level::info, "stopping");
    site.stopping.request_stop();
    site.statements.close();
    site.cell_sessions.close_all();
    constexpr Millis grace_ms = 5000;
    service.runs().suspend(grace_ms);
  });
  std::set<service::Id> overtaken;
  keep_house(site, overtaken);
  const service::Notifier notifier =
      service.start_notifier(log_failed_delivery, url_for_tasks(site.settings, server.url()));
  service::Scheduler scheduler(service.runs(), service.jobs(), service.warehouses(), site.caller);
  const std::jthread scheduling(std::bind_front(&service::Scheduler::keep_time, &scheduler));
  announce(context, site.settings, server.url(), first_token(service, site.settings));
  service::log(Level::info, "started", {{"url", server.url()}, {"home", context.home.folder().string()}});

  const std::stop_token stop = context.console.interruption();
  while (pause_for(15'000, stop)) keep_house(site, overtaken);
  return exit_success;
}

}  // namespace rowcall::cli
