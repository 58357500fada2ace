#include "bundle/database_settings.h"

#include <fmt/format.h>

#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Node;

// Throws Error, with no place.
DatabaseSettings read_entry(const Node& entry) {
  const auto invalid = [](std::string message, std::string hint = "") {
    return Error("INVALID_VALUE", std::move(message), {}, std::move(hint));
  };
  if (!entry.is_map())
    throw invalid("a database needs its settings, such as {address: localhost:5432} or {catalog: main}");
  DatabaseSettings settings;
  for (const Node& setting : entry.children) {
    const std::string& key = setting.key;
    if (key == "password") {
      settings.password = {setting["scope"].text, setting["key"].text};
      if (setting.children.size() != 2 || settings.password->first.empty() || settings.password->second.empty())
        throw invalid("'password' must name a secret, as {scope: SCOPE, key: KEY}",
                      "store its value with `rowcall secrets put SCOPE KEY`");
    } else if (key == "options" && setting.is_map()) {
      for (const Node& option : setting.children) settings.options[to_lower(option.key)] = option.text;
      if (settings.options.contains("password")) throw invalid("a password cannot be among the 'options'");
    } else if (key == "max_connections") {
      const auto count = parse_integer(setting.text);
      if (!count || *count < 1 || *count > 1000) throw invalid("'max_connections' is a whole number from 1 to 1,000");
      settings.connections_max = static_cast<int>(*count);
    } else if (setting.text.empty() || (key != "address" && key != "catalog" && key != "database" && key != "user")) {
      throw invalid(fmt::format("a database has no setting '{}', or it is empty", key));
    } else if (key == "address") {
      if (setting.text.find_first_of("/@?;") != std::string::npos) throw invalid("'address' is a host, or host:port");
      settings.host = setting.text;
    } else {
      key == "catalog" ? settings.catalog = to_lower(setting.text) : settings.options[key] = setting.text;
    }
  }
  if (!settings.catalog.empty() && entry.children.size() > 1) throw invalid("'catalog' goes with no other setting");
  settings.rank = settings.catalog.empty() && settings.host.empty() ? 0 : 1;
  return settings;
}

DatabaseMapping read_entries(Node* databases, model::Fields& fields) {
  DatabaseMapping mapping;
  for (const Node& entry : fields.members(databases)) {
    try {
      if (entry.key.empty() || entry.key.find("://") != std::string::npos)
        throw Error("INVALID_VALUE",
                    "a database is named by its host, by host:port or by its connection, and not by a URL");
      mapping[to_lower(entry.key)] = read_entry(entry);
    } catch (const Error& error) {
      // Without its line, which might hold a password.
      const Problem& problem = error.problem();
      fields.report().add({problem.code, problem.message, entry.name_spot().place(), problem.hint});
    }
  }
  return mapping;
}

DatabaseMapping read_file(const Project& project) {
  DatabaseMapping mapping;
  const std::optional<Problem> error = read_rowcall_file(project.folder, [&](Node& root, model::Report& report) {
    mapping = read_database_mapping(root, project, report);
  });
  if (error) throw Error(*error);
  return mapping;
}

}  // namespace

DatabaseMapping read_database_mapping(Node& root, const Project& project, model::Report& report) {
  model::Fields fields(report);
  DatabaseMapping mapping;
  if (Node* targets = root.find("targets"); targets != nullptr && targets->is_map()) {
    for (Node& target : targets->children) {
      DatabaseMapping own = read_entries(target.find("databases"), fields);
      if (target.key == project.target) mapping = std::move(own);
    }
  }
  mapping.merge(read_entries(root.find("databases"), fields));
  return mapping;
}

DatabaseMapping database_mapping_of(const Project& project, const fs::path& home) {
  DatabaseMapping mapping = read_file({home / project.folder, project.target});
  if (project.folder.empty()) return mapping;
  // A home's stand-in always counts, or an entry that only caps the connections would send a test to production.
  for (auto& [key, settings] : read_file({home, project.target})) {
    settings.rank *= 2;
    if (settings.rank > 0 || !mapping.contains(key)) mapping[key] = std::move(settings);
  }
  return mapping;
}

}  // namespace rowcall::bundle
