#include "bundle/destinations.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Node;

std::optional<Destination> parse_url(std::string_view url) {
  if (!url.starts_with("http://") && !url.starts_with("https://")) return std::nullopt;
  if (std::ranges::any_of(url, [](unsigned char byte) { return byte <= ' ' || byte > '~'; })) return std::nullopt;
  url = url.substr(0, url.find('#'));
  const std::size_t start = url.find("//") + 2;
  const std::size_t end = std::min(url.find_first_of("/?", start), url.size());
  const std::string_view authority = url.substr(start, end - start);
  const std::size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  const std::int64_t port =
      colon == std::string_view::npos ? 1 : parse_integer(authority.substr(colon + 1)).value_or(0);
  if (authority.empty() || colon == 0 || authority.find('@') != std::string_view::npos || port < 1 || port > 65'535)
    return std::nullopt;
  return Destination{std::string(url.substr(0, end)),
                     (url.substr(end).starts_with('/') ? "" : "/") + std::string(url.substr(end))};
}

// A slip elsewhere in a file that can be parsed does not silence the sound destinations.
Destinations read_file(const fs::path& folder) {
  std::optional<Destinations> destinations;
  const std::optional<Problem> error = read_rowcall_file(folder, [&](Node& root, model::Report& report) {
    destinations = read_destinations(root.find("destinations"), report);
  });
  if (error && !destinations) throw Error(*error);
  return std::move(destinations).value_or(Destinations());
}

}  // namespace

Destinations read_destinations(Node* settings, model::Report& report) {
  model::Fields fields(report);
  Destinations destinations;
  for (Node& entry : fields.members(settings)) {
    if (entry.is_map()) fields.check_names(entry, {"url", "type"}, {}, Severity::error);
    if (auto destination = parse_url(entry["url"].text)) {
      constexpr auto forms = std::to_array<std::string_view>({"webhook", "slack", "teams"});
      const auto form = fields.choice(entry.find("type"), forms);
      if (!form && !entry["type"].is_null()) continue;
      destination->form = static_cast<Destination::Form>(form.value_or(0));
      destinations[entry.key] = std::move(*destination);
    } else {
      report.add({"INVALID_VALUE", fmt::format("the destination '{}' needs a usable 'url'", entry.key),
                  entry.name_spot().place(), "it begins with https: or http:, and has no spaces and no user name"});
    }
  }
  return destinations;
}

Destinations destinations_of(const fs::path& folder, const fs::path& home) {
  Destinations destinations = read_file(folder);
  destinations.merge(read_file(home));
  return destinations;
}

void check_destinations(const model::JobSet& jobs, const fs::path& folder, const fs::path& home,
                        model::Report& report) {
  std::map<std::string, Place> wanted;
  const auto note = [&](const model::Audience& webhooks) {
    for (const std::string& name : webhooks.all()) wanted.emplace(name, webhooks.place);
  };
  for (const auto& [id, job] : jobs) {
    note(job->notifications.webhooks);
    for (const model::Task& task : job->tasks) note(task.notifications.webhooks);
  }
  if (wanted.empty() || report.has_errors()) return;
  std::vector<std::string> known;
  try {
    for (const auto& [name, destination] : destinations_of(folder, home)) known.push_back(name);
  } catch (const Error& error) {
    Problem problem = error.problem();
    problem.severity = Severity::warning;
    return report.add(std::move(problem));
  }
  for (const auto& [name, place] : wanted) {
    if (std::ranges::count(known, name) > 0) continue;
    if (const auto slip = read_rowcall_file(home, [&](Node& root, model::Report& of_file) {
          if (!root["destinations"][name].is_null()) read_destinations(root.find("destinations"), of_file);
        })) {
      report.add({slip->code, slip->message, slip->place, slip->hint, slip->excerpt, Severity::warning});
    }
    const std::string hint = report.guess(name, [&] { return known; });
    report.add({.code = "UNKNOWN_DESTINATION",
                .message = fmt::format("there is no destination '{}', so its notifications cannot be sent", name),
                .place = place,
                .hint = hint.empty()
                            ? "give it a url under 'destinations' in rowcall.yml, beside the job or in the home"
                            : hint,
                .severity = Severity::warning});
  }
}

}  // namespace rowcall::bundle
