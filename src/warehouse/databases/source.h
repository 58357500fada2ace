#pragma once

#include <string>

#include "base/text.h"

namespace rowcall::warehouse {

enum class Engine { postgresql, mysql, sqlite, sqlserver };

// A database, and how to log in to it.
struct Source {
  Engine engine;
  std::string host;
  int port = 0;
  std::string database;  // For SQLite, its file.
  std::string user;
  std::string password;
  TextMap parameters;  // Of its JDBC driver, by name in lower case.
  int connections_max = 8;
  bool may_write = false;  // Only SQLite is opened another way.

  bool operator==(const Source&) const = default;

  // "postgresql"
  std::string format() const;
  // What the limit on connections counts by.
  std::string server() const;
  // "PostgreSQL at db:5432/shop"
  std::string shown() const;

  std::string parameter(std::string_view name, std::string_view otherwise = "") const;
  // Throws Error if it is neither true nor false.
  bool flag(std::string_view name, bool otherwise) const;
  // Throws Error if it is no whole number from 0.
  int number(std::string_view name, int otherwise) const;
  // Throws Error if one is given that is not among the `harmless` values. Both lists have spaces between their words.
  void refuse(std::string_view names, std::string_view harmless = "") const;
};

// These throw Error, and never quote a password.
Engine engine_named(std::string_view format);
// A JDBC URL, or the same without "jdbc:". Its login is among the parameters.
Source parse_database_url(std::string_view url);
std::string jdbc_url(const Source& source);
// "host", "host:port" or "[::1]:port". It keeps the port if none is given.
void set_address(Source& source, std::string_view address);
int default_port(Engine engine);

}  // namespace rowcall::warehouse
