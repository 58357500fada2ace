#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "bundle/new_bundles.h"
#include "cli/commands.h"
#include "tasks/secrets.h"
#include "warehouse/databases/listing.h"
#include "warehouse/databases/resolution.h"

namespace rowcall::cli {
namespace {

using warehouse::SurveyedTable;

// One that needs no quotes.
std::string plain_name(std::string_view name) {
  static const RE2 other(R"([^\pL0-9_]+)");
  std::string plain = to_lower(first_characters(name, 100));
  RE2::GlobalReplace(&plain, other, "_");
  return plain;
}

// Only a time of the last change will do. An id or a time of creation would miss the rows that are updated.
std::string likely_watermark(const SurveyedTable& table) {
  static const RE2 whole(
      "(?i)(sys_?|row_?|record_?)?(date_?|time_?)?(last_?)?(updated?|modified|changed?|edited|mtime)_?(at|on|date|time|"
      "datetime|timestamp|ts|dt)?(_?utc)?");
  const auto found = std::ranges::find_if(table.columns, [](const sql::Field& column) {
    return column.type.is_datetime() && !column.type.is(sql::Kind::date) && RE2::FullMatch(column.name, whole);
  });
  return found == table.columns.end() || table.key.empty() ? "" : found->name;
}

std::vector<bundle::CopiedTable> copies_of(const std::vector<SurveyedTable>& tables) {
  const bool has_one_schema = tables.front().path[0] == tables.back().path[0];
  std::set<std::string> taken{"control"};
  return sql::mapped(tables, [&](const SurveyedTable& table) {
    const std::string base = plain_name(has_one_schema ? table.path[1] : table.path[0] + "_" + table.path[1]);
    std::string name = base;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", base, number);
    return bundle::CopiedTable{table.name, name, table.key, likely_watermark(table), table.problem};
  });
}

// Also gives the password, which goes in no file.
std::pair<bundle::CopiedDatabase, std::string> survey(const Context& context, const std::string& schema) {
  warehouse::Source given = warehouse::parse_database_url(context.options.database_url);
  if (given.engine == warehouse::Engine::sqlite) given.database = context.resolve(given.database).lexically_normal();
  given.refuse("sslpassword trustStorePassword keyStorePassword");
  std::string password = given.parameter("password");
  bundle::CopiedDatabase database{.user = given.parameter("user", given.parameter("username")), .schema = schema};
  for (const char* name : {"user", "username", "password"}) given.parameters.erase(name);
  database.url = jdbc_url(given);

  const tasks::Secrets secrets(context.home.secrets_folder());
  const bool has_scope = fs::exists(context.home.secrets_folder()) && std::ranges::count(secrets.scopes(), schema) > 0;
  if (has_scope && std::ranges::count(secrets.list(schema), "password", &ConfinedFolder::Entry::name) > 0) {
    const std::string stored = secrets.get(schema, "password");
    if (!password.empty() && password != stored) {
      throw UsageError("SECRET_ALREADY_EXISTS", fmt::format("the scope '{}' has another password already", schema), {},
                       fmt::format("name another folder, or run `rowcall secrets delete {} password`", schema));
    }
    password = stored;
  }
  database.has_password = !password.empty();
  const LocationSettings settings = context.home.locations();
  const warehouse::Resolution found = warehouse::resolve(
      {.format = "jdbc", .options = {{"url", database.url}, {"user", database.user}, {"password", password}}},
      {settings, {}, true});
  if (!found.stand_in.empty())
    throw UsageError("INVALID_USAGE", "the home's rowcall.yml puts a catalog in the place of this database");
  const std::vector<SurveyedTable> tables = survey_tables(found.source, context.console.interruption());
  if (tables.empty())
    throw Error("TABLE_NOT_FOUND", fmt::format("{} has no table that this user can see", found.source.shown()));
  database.tables = copies_of(tables);
  return {std::move(database), std::move(password)};
}

std::string summary_of(const bundle::CopiedDatabase& database) {
  const auto is_incremental = [](const bundle::CopiedTable& table) { return !table.watermark.empty(); };
  std::string text = fmt::format("Found {}, of which {} can be copied by increment. The copies go to workspace.{}.\n",
                                 counted(std::ssize(database.tables), "table"),
                                 std::ranges::count_if(database.tables, is_incremental), database.schema);
  for (const bundle::CopiedTable& table : database.tables) {
    if (!table.problem.empty()) text += fmt::format("{} is not enabled: {}\n", table.source, table.problem);
  }
  if (database.has_password)
    text += fmt::format("The password is the secret 'password' in the scope '{}'.\n", database.schema);
  return text;
}

}  // namespace

int init_bundle(const Context& context) {
  const std::string& given = context.options.path;
  const fs::path folder = context.resolve(given).lexically_normal();
  const std::string name = bundle::new_bundle_name(folder);
  bundle::NewFiles contents = bundle::starter_bundle(name);
  std::string summary;
  if (!context.options.database_url.empty()) {
    bundle::check_is_free(folder, bundle::database_bundle(name, {}));
    static const RE2 not_ascii("[^[:ascii:]]+");  // The name is also a secret scope's.
    std::string schema = plain_name(name);
    RE2::GlobalReplace(&schema, not_ascii, "copy");
    const auto [database, password] = survey(context, schema);
    if (database.has_password) {
      context.home.create();
      tasks::Secrets(context.home.secrets_folder()).put(schema, "password", password, true);
    }
    contents = bundle::database_bundle(name, database);
    summary = summary_of(database);
  }
  const auto files = sql::mapped(bundle::write_bundle(folder, contents), [&](const fs::path& file) {
    return file.lexically_proximate(context.invocation.folder).string();
  });
  return answer(context, {{"files", files}},
                fmt::format("{}Wrote:\n  {}\nRun it{} with: {}", summary, join(files, "\n  "),
                            given.empty() ? "" : " from that folder", context.suggest("run")));
}

}  // namespace rowcall::cli
