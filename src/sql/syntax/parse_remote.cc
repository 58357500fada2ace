// Connections, foreign catalogs, and tables USING JDBC.
#include <fmt/format.h>

#include "base/text.h"
#include "sql/syntax/statement_parser.h"

namespace rowcall::sql {

bool StatementParser::sees_remote_format() const {
  return peek().is_one_of("JDBC POSTGRESQL MYSQL MARIADB SQLSERVER") || sees("ORG . APACHE . SPARK . SQL . JDBC");
}

void StatementParser::remote_options(Remote& remote) {
  expect("(");
  do {
    const Offset offset = here();
    const std::string key = to_lower(property_key());
    if (remote.options.contains(key) || remote.secrets.contains(key))
      throw Fault(offset, "DUPLICATE_KEY", fmt::format("The key '{}' is given twice.", key));
    accept("=");
    if (accept("SECRET (")) {
      remote.secrets[key] = closed(list([&] { return string(); }));
      if (remote.secrets[key].size() != 2) throw wrong_argument_count(offset, "secret takes a scope and a key.");
      continue;
    }
    const ExpressionPtr given = literal();
    // Not by `fail`, which would quote what may be a password.
    if (!given || given->value.is_null)
      throw Fault(offset, "PARSE_SYNTAX_ERROR", fmt::format("The option '{}' needs a constant or a secret.", key));
    remote.options[key] = to_text(given->value, given->type);
  } while (accept(","));
  expect(")");
}

Create StatementParser::create_connection(Create created) {
  expect("TYPE");
  created.remote.emplace(to_lower(identifier()));
  if (accept("COMMENT")) created.comment = string();
  expect("OPTIONS");
  remote_options(*created.remote);
  if (accept("COMMENT")) created.comment = string();
  return created;
}

Create StatementParser::create_foreign_catalog() {
  Create created{.kind = ObjectKind::catalog, .if_not_exists = accept("IF NOT EXISTS")};
  created.name = name();
  expect("USING CONNECTION");
  created.original = name();
  created.remote.emplace();
  if (accept("COMMENT")) created.comment = string();
  if (accept("OPTIONS")) remote_options(*created.remote);
  if (accept("COMMENT")) created.comment = string();
  return created;
}

Alter StatementParser::alter_connection(Alter altered) {
  Change change{Action::set_options, here()};
  if (accept("RENAME TO")) {
    change.action = Action::rename;
    change.name = name();
  } else {
    expect("OPTIONS");
    remote_options(change.remote);
  }
  altered.changes = {std::move(change)};
  return altered;
}

// SAVE REMOTE format mode [NOT NULL (columns)] OPTIONS (...) AS query
SaveRemote StatementParser::save_remote() {
  SaveRemote result{{to_lower(identifier())}, to_lower(identifier())};
  if (accept("NOT NULL")) result.not_null = identifiers_in_brackets();
  if (accept("OPTIONS")) remote_options(result.target);
  expect("AS");
  result.query = query();
  return result;
}

// Nothing of a foreign catalog is kept, so nothing can be out of date.
Idle StatementParser::refresh_foreign() {
  Idle result{"REFRESH FOREIGN", object_kind("REFRESH FOREIGN"), name()};
  accept("RESOLVE DBFS LOCATION");
  return result;
}

}  // namespace rowcall::sql
