#include "warehouse/databases/resolution.h"

#include <array>

#include <fmt/format.h>

#include "warehouse/files/frame_paths.h"

namespace rowcall::warehouse {
namespace {

constexpr std::array certificate_options{"sslrootcert", "sslcert", "sslkey", "serversslcert", "servercertificate"};

std::string take(TextMap& options, std::string_view name, std::string otherwise = "") {
  const auto found = options.find(name);
  return found == options.end() ? std::move(otherwise) : std::move(options.extract(found).mapped());
}

// With no login yet.
Source address_of(const std::string& format, TextMap options) {
  Source source{};
  if (format == "jdbc" || options.contains("url")) {
    if (!options.contains("url")) throw Error("INVALID_OPTION_VALUE", "The option url is required.");
    source = parse_database_url(take(options, "url"));
  } else {
    source.engine = engine_named(format);
    if (source.engine == Engine::sqlite || !options.contains("host"))
      throw Error("INVALID_OPTION_VALUE", "The option host is required.");
    set_address(source, take(options, "host"));
  }
  // Of a name in both, SQL Server's driver takes the option, and so does MySQL's.
  if (source.engine == Engine::postgresql) std::swap(source.parameters, options);
  for (auto& [name, value] : options) source.parameters[name] = std::move(value);
  if (const std::string host = take(source.parameters, "servername"); !host.empty()) set_address(source, host);
  if (const std::string port = take(source.parameters, "port", take(source.parameters, "portnumber"));
      !port.empty() && source.port == 0)
    set_address(source, fmt::format("[{}]:{}", source.host, port));
  if (source.port == 0) source.port = default_port(source.engine);
  const std::string database = take(source.parameters, "database", take(source.parameters, "databasename"));
  if (!database.empty() && (source.database.empty() || source.engine == Engine::sqlserver)) source.database = database;
  return source;
}

std::string home_schema(const Source& source) {
  if (source.engine == Engine::mysql) return to_lower(source.database);
  if (source.engine == Engine::postgresql)
    return to_lower(split(source.parameter("currentSchema", "public") + ",", ',')[0]);
  return source.engine == Engine::sqlite ? "main" : "dbo";
}

// A driver opens such a file by itself.
std::string real_file(const std::string& path, const Surroundings& surroundings, bool writes) {
  check_may_reach(path, surroundings.reaches_local_files);
  const Locations locations(surroundings.settings, surroundings.project);
  const Location place = locate_frame_path(locations, path, writes ? Locations::Use::write : Locations::Use::read);
  if (place.folder.store() != nullptr) throw sql::unsupported(0, "a database's file in a real store");
  const fs::path file = fs::weakly_canonical(place.real());
  if (place.is_local || !file.lexically_relative(fs::weakly_canonical(place.folder.root())).native().starts_with("../"))
    return file;
  throw Error("INVALID_PATH", fmt::format("{} is a link that leaves its folder.", place.shown()));
}

// A driver would open files, and fill in a missing password, with the server's own rights.
void check_is_self_sufficient(const Source& source, const DatabaseSettings& settings, bool has_secret) {
  if (source.engine == Engine::sqlite) throw only_for_admins("open a SQLite file");
  if (settings.password || !settings.options.empty() || !settings.host.empty())
    throw only_for_admins("name a database for which rowcall.yml has settings");
  if (!has_secret && source.parameter("password").empty())
    throw only_for_admins("log in to a database with no password");
  for (const char* name : certificate_options) {
    if (const std::string path = source.parameter(name); !path.empty() && path != "system")
      throw only_for_admins(fmt::format("name a file in the option {}", name));
  }
}

}  // namespace

Resolution resolve(const sql::Remote& remote, const Surroundings& surroundings, bool writes) {
  const LocationSettings& home = surroundings.settings;
  const DatabaseMapping mapping = home.databases ? home.databases(surroundings.project) : DatabaseMapping{};
  const auto find = [&](const std::string& key) { return mapping.contains(key) ? &mapping.at(key) : nullptr; };
  const DatabaseSettings* given = find(remote.connection);
  if (given != nullptr && !given->catalog.empty())
    return {.format = remote.format == "mariadb" ? "mysql" : remote.format,
            .stand_in = {given->catalog, remote.format == "sqlserver" ? "dbo" : "public"}};

  // A stand-in needs none of production's secrets but those that say where that is.
  TextMap options(remote.options.begin(), remote.options.end());
  std::map<std::string, std::vector<std::string>> login;
  const auto secret = [&](const std::vector<std::string>& name) {
    if (!home.secrets) throw Error("SECRET_NOT_FOUND", "There are no secrets here.");
    return home.secrets(name[0], name[1]);
  };
  for (const auto& [name, where] : remote.secrets) {
    const bool is_replaced = given != nullptr && !given->host.empty() && (name == "host" || name == "port");
    if (is_replaced && name == "host") options[name] = given->host;
    if (is_replaced) continue;
    name == "user" || name == "password" ? void(login[name] = where) : void(options[name] = secret(where));
  }
  Source source = address_of(remote.format, std::move(options));
  for (const std::string& key : {source.server(), source.host}) {
    const DatabaseSettings* found = find(to_lower(key));
    if (given == nullptr || (found != nullptr && found->rank > given->rank)) given = found;
  }
  const DatabaseSettings settings = given == nullptr ? DatabaseSettings{} : *given;
  if (!settings.catalog.empty())
    return {.format = source.format(), .stand_in = {settings.catalog, home_schema(source)}};

  if (remote.is_restricted) check_is_self_sufficient(source, settings, login.contains("password"));
  for (const char* name : certificate_options) {
    const std::string path = source.parameter(name);
    if (!path.empty() && path != "system" && !settings.options.contains(name))
      source.parameters[name] = real_file(path, surroundings, false);
  }
  if (settings.password) login["password"] = {settings.password->first, settings.password->second};
  for (const auto& [name, value] : settings.options) {
    source.parameters[name] = value;
    login.erase(name);
  }
  for (const auto& [name, where] : login) source.parameters[name] = secret(where);
  if (!settings.host.empty()) {
    source.parameters.erase("instancename");
    set_address(source, settings.host);
  }
  source.database = take(source.parameters, "database", source.database);
  source.user = take(source.parameters, "user", take(source.parameters, "username"));
  source.password = take(source.parameters, "password");
  source.connections_max = settings.connections_max.value_or(source.connections_max);
  source.refuse("keytab principal connectionProvider", "basic");
  if (source.engine == Engine::sqlite) {
    source.may_write = writes;
    source.database = real_file(source.database, surroundings, writes);
  }
  return {source, source.format()};
}

}  // namespace rowcall::warehouse
