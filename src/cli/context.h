#pragma once

#include <functional>
#include <string>

#include "cli/console.h"
#include "cli/invocation.h"
#include "cli/options.h"
#include "service/service.h"

namespace rowcall::cli {

// What a command works with.
struct Context {
  const Invocation& invocation;
  const Options& options;
  Console& console;
  service::Home home;
  service::Service* service = nullptr;  // Set for the commands that need the home's owner.

  // A path as the user meant it.
  fs::path resolve(const std::string& path) const;
  service::Runs::Caller caller() const;
  bundle::Request job_request() const;
  // Throws UsageError if --python names no program.
  service::RunRequest run_request() const;
  // Whom --as or --user names. Throws UsageError if there is no such principal.
  std::optional<PrincipalId> named_principal() const;
  // A home that is not there yet reads as empty.
  void read(const service::ReadWork& work) const { service::read_home(home, work); }
  // A command that the user can paste, on this same home.
  std::string suggest(const std::string& arguments) const;
};

// --home, else ROWCALL_HOME, else the XDG data folder.
service::Home find_home(const Invocation& invocation, const Options& options);

}  // namespace rowcall::cli
