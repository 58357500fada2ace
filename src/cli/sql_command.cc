#include <fmt/format.h>

#include "base/finally.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/export.h"
#include "cli/text_table.h"
#include "service/warehouses/parquet_export.h"
#include "sql/markers.h"
#include "sql/source.h"
#include "tasks/cluster/session.h"
#include "tasks/cluster/statements.h"
#include "tasks/pasting.h"
#include "warehouse/stored_forms.h"

namespace rowcall::cli {
namespace {

void print_json_rows(Console& console, const std::vector<std::string>& rows) {
  console.out("[");
  for (const std::string& row : rows) {
    if (!console.out(&row == &rows.front() ? row : "," + row)) return;
  }
  console.out("]\n");
}

// If the script ends in a query, runs all before that and gives the query. Its values then never pass through text.
std::optional<warehouse::Script> run_up_to_query(const Context& context, warehouse::Session& session,
                                                 warehouse::Script& script) {
  const std::vector<std::string_view> statements = tasks::split_statements(script.text);
  if (statements.empty() || tasks::purpose_of(statements.back()) != tasks::Purpose::query) return std::nullopt;
  warehouse::Script query = script;
  query.text = statements.back();
  script.text.resize(statements.back().data() - script.text.data());
  query.origin = sql::advance(script.origin, script.text);
  session.execute(script, {}, context.console.interruption());
  script = query;
  return session.describe(query) ? std::optional(query) : std::nullopt;
}

void execute(const Context& context, warehouse::Session& session, std::string text, std::string file) {
  warehouse::Script script{std::move(text), {std::move(file), 1, 1}};
  for (const auto& [name, value] : context.options.parameters) script.named[name] = {value};
  constexpr std::size_t terminal_rows = 1000;
  const bool is_for_eyes =
      !context.options.json && context.options.format.empty() && context.console.terminal().out_columns > 0;
  tasks::refuse_pasting(script.text, script.origin, context.options.parameters);
  std::optional<Table> table;
  {
    // Also those of the statements before one that fails.
    const Finally noting([&] {
      for (const std::string& note : session.remarks().notes) context.console.note("note: " + note);
    });
    const bool is_direct =
        context.options.format == "parquet" && dynamic_cast<tasks::ClusterSession*>(&session) == nullptr;
    if (const auto query = is_direct ? run_up_to_query(context, session, script) : std::nullopt) {
      return export_bytes(context, service::parquet_of_query(context.service->warehouse(), session, *query,
                                                             context.console.interruption()));
    }
    table = session.execute(script, {is_for_eyes ? terminal_rows : limits::loop_rows, limits::loop_bytes},
                            context.console.interruption());
  }
  if (!table) table = session.remarks().counts_table();
  if (table && table->cut && !is_for_eyes) {
    throw Error("LIMIT_EXCEEDED",
                fmt::format("the result is over the limit of {} rows or {} MiB", with_commas(limits::loop_rows),
                            with_commas(limits::loop_bytes / limits::mebibyte)),
                {}, "select fewer rows or columns");
  }
  if (!context.options.format.empty() && table) {
    export_table(context, *table);
  } else if (!context.options.output.empty()) {
    throw Error("NO_RESULT", "the SQL has run, but it gave no rows to write");
  } else if (context.options.json) {
    print_json_rows(context.console, table ? table->rows : std::vector<std::string>{});
  } else if (table) {
    print_table(context.console, *table);
  } else if (context.options.format.empty()) {
    context.console.out("OK\n");
  }
}

bool asks_to_leave(std::string_view line) {
  const std::string word = to_lower(trim(line.substr(0, line.find(';'))));
  return word == "exit" || word == "quit" || word == "\\q";
}

// `state` is that of the embedded warehouse's session, and null on a cluster.
void prompt(const Context& context, warehouse::Session& session, sql::SessionState* state) {
  Console& console = context.console;
  std::string text;
  if (context.invocation.handed_over.empty()) {
    console.note("End a statement with a semicolon. Ctrl-C stops it, and Ctrl-D leaves.");
  } else {
    const Json before = parse_json(context.invocation.handed_over);
    text = sql::from_hex(before.at("text").get<std::string>());
    if (state != nullptr) *state = warehouse::read_session(before.at("session").get<std::string>());
    if (state == nullptr) console.note("note: the home has a new owner, so this is a new session on the cluster");
  }
  while (const auto line = console.ask(text.empty() ? "sql> " : "...> ")) {
    if (line->is_dismissal) {
      return console.hand_over(
          to_text({{"text", sql::to_hex(text)}, {"session", state != nullptr ? warehouse::stored_form(*state) : ""}}));
    }
    if (text.empty() && asks_to_leave(line->text)) return;
    text += line->text + "\n";
    if (line->is_abandoned || trim(text).empty()) text.clear();
    if (!sql::ends_statement(text)) continue;
    try {
      execute(context, session, std::exchange(text, {}), "");
    } catch (const Error& error) {
      console.report(error.problem());
    }
    console.carry_on();
  }
}

}  // namespace

int run_sql(const Context& context) {
  const fs::path project = service::project_of(context.invocation.folder);
  const std::string& name = context.options.warehouse;
  const service::Cluster cluster = name.empty() ? nullptr : service::warehouses_at(context.home, project).named(name);
  const auto state = cluster ? nullptr : std::make_shared<sql::SessionState>();
  const auto session =
      context.service->warehouses().connect(cluster, "rowcall-sql",
                                            {.project = {project},
                                             .strict = context.options.strict,
                                             .state = state,
                                             .principal = context.named_principal().value_or(home_owner)});
  if (context.options.text) {
    execute(context, *session, *context.options.text, "");
  } else if (context.invocation.input) {
    execute(context, *session, *context.invocation.input, context.options.file == "-" ? "" : context.options.file);
  } else {
    prompt(context, *session, state.get());
  }
  return exit_success;
}

}  // namespace rowcall::cli
