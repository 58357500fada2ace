#pragma once

#include <map>
#include <string>

#include "bundle/documents.h"
#include "model/job.h"

// Where notifications go. A URL is a credential, so nothing here puts one in a problem.
namespace rowcall::bundle {

struct Destination {
  enum class Form { webhook, slack, teams };

  std::string server;  // With its scheme and port.
  std::string target;  // The path and query.
  Form form = Form::webhook;
};
using Destinations = std::map<std::string, Destination>;

// From the `destinations` of a rowcall.yml.
Destinations read_destinations(model::Node* settings, model::Report& report);
// Of the rowcall.yml in the folder, and then of the home's. Throws Error if one of the files cannot be parsed.
Destinations destinations_of(const fs::path& folder, const fs::path& home);
// Warns of the names that neither file has.
void check_destinations(const model::JobSet& jobs, const fs::path& folder, const fs::path& home, model::Report& report);

}  // namespace rowcall::bundle
