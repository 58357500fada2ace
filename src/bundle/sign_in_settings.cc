#include "bundle/sign_in_settings.h"

#include "bundle/endpoints.h"
#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

std::optional<SignInProvider> read_provider(model::Node& root, model::Report& report) {
  model::Fields fields(report);
  model::Node* given = fields.map(root.find("sign_in"));
  if (given == nullptr) return std::nullopt;
  fields.check_names(*given, {"issuer", "client_id", "client_secret", "user_claim"}, {}, Severity::error);
  const model::Node* issuer = fields.text(fields.required(*given, "issuer"));
  const model::Node* client = fields.text(fields.required(*given, "client_id"));
  const model::Node* claim = fields.text(given->find("user_claim"));
  if (issuer == nullptr || client == nullptr) return std::nullopt;
  if (!is_private_url(issuer->text)) report.error(issuer->spot, "INVALID_VALUE", "'issuer' must begin with https://");
  return SignInProvider{issuer->text, client->text, read_secret((*given)["client_secret"], report),
                        claim != nullptr ? claim->text : "email"};
}

}  // namespace

bool is_private_url(std::string_view url) {
  constexpr std::string_view plain = "http://";
  if (!url.starts_with(plain)) return url.starts_with("https://");
  const auto endpoint = host_and_port(url.substr(plain.size(), url.find('/', plain.size()) - plain.size()), 80);
  return endpoint && is_loopback(*endpoint);
}

std::optional<SignInProvider> read_sign_in_provider(model::Node& root, model::Report& report) {
  model::Report own;
  std::optional<SignInProvider> provider = read_provider(root, own);
  for (Problem& problem : own.problems()) {
    problem.excerpt.clear();  // The line may hold a secret.
    report.add(std::move(problem));
  }
  return provider;
}

std::optional<SignInProvider> sign_in_provider_of(const fs::path& home) {
  std::optional<SignInProvider> provider;
  const std::optional<Problem> error = read_rowcall_file(
      home, [&](model::Node& root, model::Report& report) { provider = read_sign_in_provider(root, report); });
  if (error) throw Error(*error);
  return provider;
}

}  // namespace rowcall::bundle
