#include "bundle/mail_settings.h"

#include <array>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/endpoints.h"
#include "bundle/home_settings.h"
#include "bundle/paths.h"
#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {

using model::Node;
using Tls = MailServer::Tls;

bool is_mail_address(std::string_view text) {
  constexpr std::size_t bytes_max = 254;
  const std::size_t at = text.find('@');
  return at != std::string_view::npos && text.size() <= bytes_max &&
         consists_of(text.substr(0, at), ".!#$%&'*+-/=?^_`{|}~") && consists_of(text.substr(at + 1), ".-_");
}

namespace {

std::optional<MailServer> read_server(Node& root, const fs::path& folder, model::Report& report) {
  model::Fields fields(report);
  Node* given = fields.map(root.find("mail"));
  if (given == nullptr) return std::nullopt;
  Node& mail = *given;
  const auto refuse = [&](const char* key, const std::string& message, const std::string& hint = "") {
    report.error((mail[key].is_null() ? mail : mail[key]).name_spot(), "INVALID_VALUE", message, hint);
  };
  fields.check_names(mail, {"address", "tls", "ca_file", "from", "user", "password"}, {}, Severity::error);
  if (report.has_errors()) return std::nullopt;  // A misspelt name would also be told as a missing one.
  constexpr auto ways = std::to_array<std::string_view>({"starttls", "implicit", "none"});
  constexpr std::array usual_ports{587, 465, 25};
  const std::size_t way =
      fields.choice(mail.find("tls"), ways).value_or(mail["address"].text.ends_with(":465") ? 1 : 0);
  MailServer server{.endpoint = host_and_port(mail["address"].text, usual_ports.at(way)).value_or(""),
                    .tls = static_cast<Tls>(way),
                    .from = mail["from"].text,
                    .user = mail["user"].text,
                    .password = read_secret(mail["password"], report)};
  if (const Node* file = fields.text(mail.find("ca_file"))) server.ca_file = tidy(folder / file->text);
  if (server.endpoint.empty()) refuse("address", "'mail' needs an 'address', which is a host or host:port");
  if (!is_mail_address(server.from)) refuse("from", "'mail' needs a 'from', which is an e-mail address alone");
  if (server.user.empty() == server.password.has_value()) refuse("user", "'user' and 'password' go together");
  if (server.password && server.tls == Tls::none && !is_loopback(server.endpoint))
    refuse("tls", "the password for e-mail would cross the network in the clear", "leave out 'tls'");
  return server;
}

}  // namespace

std::optional<MailServer> read_mail_server(Node& root, const fs::path& folder, model::Report& report) {
  model::Report own;
  std::optional<MailServer> server = read_server(root, folder, own);
  for (Problem& problem : own.problems()) {
    problem.excerpt.clear();  // The line may hold a password.
    report.add(std::move(problem));
  }
  return server;
}

std::optional<MailServer> mail_server_of(const fs::path& home) {
  std::optional<MailServer> server;
  const std::optional<Problem> error = read_rowcall_file(
      home, [&](Node& root, model::Report& report) { server = read_mail_server(root, home, report); });
  if (error) throw Error(*error);
  return server;
}

std::vector<Problem> check_mail(const model::JobSet& jobs, const fs::path& home) {
  std::map<std::string, Place> addresses;
  const auto note = [&](const model::Audience& emails) {
    for (const std::string& address : emails.all()) addresses.emplace(address, emails.place);
  };
  for (const auto& [id, job] : jobs) {
    note(job->notifications.emails);
    for (const model::Task& task : job->tasks) note(task.notifications.emails);
  }
  if (addresses.empty()) return {};
  std::vector<Problem> problems;
  try {
    if (!mail_server_of(home)) {
      throw Error("NO_MAIL_SERVER", "no e-mail will be sent, since the home names no server for it",
                  addresses.begin()->second, "add 'mail' to " + rowcall_file(home).string());
    }
    if (const auto slip = read_rowcall_file(home, read_server_url)) problems.push_back(*slip);
    for (const auto& [address, place] : addresses) {
      if (!is_mail_address(address))
        problems.push_back({"INVALID_VALUE", fmt::format("'{}' is no e-mail address", printable(address)), place});
    }
  } catch (const Error& error) {
    problems = {error.problem()};
  }
  for (Problem& problem : problems) problem.severity = Severity::warning;
  return problems;
}

}  // namespace rowcall::bundle
