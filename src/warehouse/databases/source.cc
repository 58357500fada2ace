#include "warehouse/databases/source.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "sql/source.h"
#include "sql/values/value.h"

namespace rowcall::warehouse {
namespace {

struct Product {
  const char* format;
  const char* name;
  int port;
};
constexpr std::array<Product, 4> products{{{"postgresql", "PostgreSQL", 5432},
                                           {"mysql", "MySQL", 3306},
                                           {"sqlite", "SQLite", 0},
                                           {"sqlserver", "SQL Server", 1433}}};

const Product& product_of(Engine engine) { return products.at(static_cast<std::size_t>(engine)); }

Error bad_url(std::string_view cause) {
  return {"FAILED_JDBC.CONNECTION", fmt::format("The database's address {}.", cause)};
}

// Takes the text up to the first of the separators, and leaves that.
std::string_view take_until(std::string_view& rest, std::string_view separators) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& rest, char sign) {
  const bool is_there = rest.starts_with(sign);
  if (is_there) rest.remove_prefix(1);
  return is_there;
}

// ?name=value&name=value
void read_query(std::string_view rest, Source& source) {
  while (take(rest, '?') || take(rest, '&')) {
    const std::string name = to_lower(take_until(rest, "=&"));
    take(rest, '=');
    std::string value(take_until(rest, "&"));
    if (source.engine == Engine::postgresql) std::ranges::replace(value, '+', ' ');
    source.parameters[name] = sql::percent_decoded(value);
  }
}

// ;name=value;name={value}
void read_properties(std::string_view rest, Source& source) {
  while (take(rest, ';')) {
    const std::string name = to_lower(trim(take_until(rest, "=;")));
    if (!take(rest, '=')) continue;
    std::string& value = source.parameters[name] = "";
    if (!trim(rest).starts_with('{')) {
      value = trim(take_until(rest, ";"));
      continue;
    }
    rest.remove_prefix(rest.find('{') + 1);
    do {
      value += take_until(rest, "}");
      if (!take(rest, '}')) throw bad_url("has a brace that is never closed");
    } while (take(rest, '}') && (value += '}', true));
    take_until(rest, ";");
  }
}

}  // namespace

std::string Source::format() const { return product_of(engine).format; }

std::string Source::server() const {
  if (engine == Engine::sqlite) return database;
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

std::string Source::shown() const {
  const bool has_database = engine != Engine::sqlite && !database.empty();
  return fmt::format("{} at {}{}", product_of(engine).name, server(), has_database ? "/" + printable(database) : "");
}

std::string Source::parameter(std::string_view name, std::string_view otherwise) const {
  const auto found = parameters.find(to_lower(name));
  return found == parameters.end() ? std::string(otherwise) : found->second;
}

bool Source::flag(std::string_view name, bool otherwise) const {
  const std::string text = to_lower(parameter(name, otherwise ? "true" : "false"));
  if (text == "true" || text == "yes" || text.empty()) return true;
  if (text == "false" || text == "no") return false;
  throw Error("INVALID_OPTION_VALUE", fmt::format("The option {} must be true or false.", name));
}

int Source::number(std::string_view name, int otherwise) const {
  const auto given = parse_integer(trim(parameter(name, std::to_string(otherwise))));
  if (given && *given >= 0 && *given <= INT32_MAX) return static_cast<int>(*given);
  throw Error("INVALID_OPTION_VALUE", fmt::format("The option {} must be a whole number that is not negative.", name));
}

void Source::refuse(std::string_view names, std::string_view harmless) const {
  for (const std::string& name : split(names, ' ')) {
    const std::string value = to_lower(parameter(name));
    if (!value.empty() && std::ranges::count(split(harmless, ' '), value) == 0)
      throw sql::unsupported(0, fmt::format("the option {} as it is given", name));
  }
}

Engine engine_named(std::string_view format) {
  const std::string name = to_lower(format);
  const auto* found = std::ranges::find(products,
                                        name == "mariadb"    ? "mysql"
                                        : name == "postgres" ? "postgresql"
                                                             : name,
                                        &Product::format);
  if (found != products.end()) return static_cast<Engine>(found - products.begin());
  throw sql::unsupported(0, fmt::format("databases of the kind '{}'", printable(first_characters(name, 30))),
                         "Rowcall reaches PostgreSQL, MySQL, MariaDB, SQL Server and SQLite.");
}

int default_port(Engine engine) { return product_of(engine).port; }

void set_address(Source& source, std::string_view address) {
  if (address.find(',') != std::string_view::npos) throw sql::unsupported(0, "a database's address with several hosts");
  const bool is_bracketed = take(address, '[');
  source.host = to_lower(take_until(address, is_bracketed ? "]" : ":\\"));
  take(address, ']');
  if (take(address, '\\')) source.parameters["instancename"] = take_until(address, ":");
  if (source.host.empty()) source.host = "localhost";
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == ':';
  };
  if (!std::ranges::all_of(source.host, fits)) throw bad_url("has no valid name for its host");
  if (address.empty()) return;
  const auto port = take(address, ':') ? parse_integer(address) : std::nullopt;
  if (!port || *port < 1 || *port > UINT16_MAX) throw bad_url("has no valid port");
  source.port = static_cast<int>(*port);
}

Source parse_database_url(std::string_view url) {
  url = trim(url);
  if (equals_ignoring_case(url.substr(0, 5), "jdbc:")) url.remove_prefix(5);
  const std::string_view format = take_until(url, ":/@;?=");
  if (!take(url, ':')) throw bad_url("is no URL such as jdbc:postgresql://host:5432/database");
  Source source{engine_named(format)};
  if (source.engine == Engine::sqlite) {
    source.database = take_until(url, "?");
    read_query(url, source);
    return source;
  }
  const bool has_properties = source.engine == Engine::sqlserver;
  std::string_view address;
  if (url.starts_with("//")) {
    url.remove_prefix(2);
    address = take_until(url, has_properties ? ";" : "/?");
    take(url, '/');
  } else if (source.engine != Engine::postgresql) {
    throw sql::unsupported(0, fmt::format("a URL of {} with no // after its kind", product_of(source.engine).name));
  }
  if (const std::size_t at = address.rfind('@'); at != std::string_view::npos) {
    std::string_view login = address.substr(0, at);
    source.parameters["user"] = sql::percent_decoded(take_until(login, ":"));
    if (take(login, ':')) source.parameters["password"] = sql::percent_decoded(login);
    address.remove_prefix(at + 1);
  }
  set_address(source, address);
  if (!has_properties) source.database = sql::percent_decoded(take_until(url, "?"));
  // What follows may be a password that was meant as a parameter, or a part of one.
  if (source.database.find_first_of("=@") != std::string::npos)
    throw bad_url("has = or @ in the name of its database. Parameters follow a ?, and a password is percent-encoded");
  has_properties ? read_properties(url, source) : read_query(url, source);
  return source;
}

std::string jdbc_url(const Source& source) {
  // JDBC's drivers take a name only in its own case, but for SQL Server's.
  static const std::vector<std::string> spellings = split(
      "ApplicationName allowPublicKeyRetrieval channelBinding connectTimeout connectionTimeZone currentSchema "
      "requireSSL serverSslCert "
      "serverTimezone sessionVariables targetServerType tinyInt1isBit trustServerCertificate useSSL "
      "verifyServerCertificate yearIsDateType",
      ' ');
  const bool has_properties = source.engine == Engine::sqlserver;
  Source placed = source;
  if (placed.port == 0) placed.port = default_port(source.engine);
  std::string url = "jdbc:" + source.format() + ":";
  url += source.engine == Engine::sqlite ? source.database
                                         : "//" + (has_properties && source.port == 0 ? source.host : placed.server());
  constexpr std::string_view special = " \"#$%&'+/;?{}";
  if (source.engine < Engine::sqlite) url += "/" + sql::percent_encoded(source.database, special);
  char separator = '?';
  for (const auto& [key, value] : source.parameters) {
    const auto known = std::ranges::find(spellings, key, to_lower);
    const std::string name = known != spellings.end()                             ? *known
                             : key == "sslmode" && source.engine == Engine::mysql ? "sslMode"
                                                                                  : key;
    url += has_properties
               ? fmt::format(";{}={{{}}}", name, join(split(value, '}'), "}}"))
               : fmt::format("{}{}={}", std::exchange(separator, '&'), name, sql::percent_encoded(value, special));
  }
  return url;
}

}  // namespace rowcall::warehouse
