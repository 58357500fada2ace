#include "api/exchange.h"

#include <fmt/format.h>

#include "base/team.h"
#include "service/previews/preview_views.h"

namespace rowcall::api {
namespace {

std::pair<int, std::string> classify(const std::exception& failure, const std::string& code) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&failure)) return {refusal->status(), code};
  if (code == "SERVER_STOPPING") return {503, "TEMPORARILY_UNAVAILABLE"};
  if (is_denial(code)) return {403, permission_denied};
  if (code == "PRINCIPAL_DOES_NOT_EXIST") return {404, code};
  // Jobs and editors can write any bytes into the workspace.
  if (code == "INVALID_ENCODING") return {400, "INVALID_PARAMETER_VALUE"};
  if (dynamic_cast<const UsageError*>(&failure) == nullptr) return {500, "INTERNAL_ERROR"};
  const bool is_invalid_job = dynamic_cast<const service::InvalidJob*>(&failure) != nullptr;
  if (!is_invalid_job && code.ends_with("_NOT_FOUND")) return {404, "RESOURCE_DOES_NOT_EXIST"};
  if (code.ends_with("ALREADY_EXISTS")) return {409, "RESOURCE_ALREADY_EXISTS"};
  if (code == "DIRECTORY_NOT_EMPTY") return {400, code};
  if (code == "RUN_ACTIVE" || code == "RUN_INTERRUPTED" || code == "RUN_ENDED") return {400, "INVALID_STATE"};
  return {400, "INVALID_PARAMETER_VALUE"};
}

// The SDK retries for minutes on an error that holds one of these, and a message may quote a user's text.
std::string without_retry_phrases(std::string message) {
  for (const std::string_view phrase :
       {"Unexpected error", "Please try again later or try a faster", "RPC token bucket limit",
        "ClusterNotReadyException", "Unknown worker environment", "UnknownWorkerEnvironmentException",
        "There is no worker environment", "does not have any associated worker"}) {
    for (std::size_t at = 0; (at = message.find(phrase, at)) != std::string::npos;) message.insert(++at, "\u2060");
  }
  return message;
}

}  // namespace

std::string Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Refusal invalid(std::string message) { return {400, "INVALID_PARAMETER_VALUE", std::move(message)}; }

Refusal not_found(std::string message) { return {404, "RESOURCE_DOES_NOT_EXIST", std::move(message)}; }

Refusal not_implemented(std::string_view what) {
  return {501, "NOT_IMPLEMENTED", fmt::format("Rowcall does not support {}", what)};
}

Response error_response(const std::exception& failure) {
  const auto* invalid_job = dynamic_cast<const service::InvalidJob*>(&failure);
  const std::vector<Problem> problems =
      invalid_job != nullptr ? invalid_job->problems() : std::vector{problem_of(failure)};
  std::vector<std::string> lines;
  for (const Problem& problem : problems) {
    if (problem.severity != Severity::error) continue;
    const std::string place = to_string(problem.place);
    lines.push_back((place.empty() ? "" : place + ": ") + problem.message +
                    (problem.hint.empty() ? "" : "; " + problem.hint));
  }
  const auto [status, code] = classify(failure, problem_of(failure).code);
  Response response = Json{{"error_code", code},
                           {"message", without_retry_phrases(join(lines, "\n"))},
                           {"problems", raw_json(service::problems_json(problems))}};
  response.status = status;
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace rowcall::api
