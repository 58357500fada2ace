#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "model/cluster.h"
#include "model/job.h"
#include "model/report.h"

// The SMTP server that the home's rowcall.yml names.
namespace rowcall::bundle {

struct MailServer {
  enum class Tls { starttls, implicit, none };

  std::string endpoint;  // host:port
  Tls tls = Tls::starttls;
  fs::path ca_file;
  std::string from;
  std::string user;
  std::optional<model::Cluster::Secret> password;
};

// Only a plain one, which can stand in a header and in a command as it is.
bool is_mail_address(std::string_view text);

// `root` is a whole file.
std::optional<MailServer> read_mail_server(model::Node& root, const fs::path& folder, model::Report& report);
// Throws Error if the file cannot be parsed, or names one wrongly.
std::optional<MailServer> mail_server_of(const fs::path& home);
// Warnings of the e-mail that these jobs ask for, and that cannot be sent.
std::vector<Problem> check_mail(const model::JobSet& jobs, const fs::path& home);

}  // namespace rowcall::bundle
