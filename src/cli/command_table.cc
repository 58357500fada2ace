#include "cli/command_table.h"

#include <limits>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/limits.h"

namespace rowcall::cli {
namespace {

// Declares one command and its flags.
class Command {
 public:
  Command(CLI::App& parent, Options& options, const std::string& name, const std::string& summary,
          const std::vector<std::string>& examples)
      : app_(*parent.add_subcommand(name, summary)), options_(options) {
    app_.footer("Examples:\n  rowcall " + join(examples, "\n  rowcall "));
    app_.add_option("--home", options.home, "The folder that holds all state [$ROWCALL_HOME]")->type_name("FOLDER");
    flag("--json", options.json, "Print only JSON");
  }

  Command& flag(const std::string& name, bool& value, const std::string& help) {
    app_.add_flag(name, value, help);
    return *this;
  }

  CLI::Option& each(const std::string& name, const std::string& type, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    CLI::Option& option = *app_.add_option(name, [](const CLI::results_t&) { return true; }, help);
    return *option.each(take)->type_name(type);
  }

  template <typename Text>
  Command& text(const std::string& name, const std::string& type, Text& value, const std::string& help,
                bool is_required = false) {
    each(name, type, help, [&value](const std::string& given) { value = given; }).required(is_required);
    return *this;
  }

  Command& texts(const std::string& name, const std::string& type, std::vector<std::string>& values,
                 const std::string& help, char delimiter = '\0') {
    const auto take = [&values](const std::string& given) { values.push_back(given); };
    each(name, type, help, take).take_all()->delimiter(delimiter);
    return *this;
  }

  Command& pairs(const std::string& name, TextMap& map, const std::string& help) {
    each(name, "NAME=VALUE", help, [&map, name](const std::string& given) {
      const std::size_t equals = given.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw wrong_usage(fmt::format("{} takes NAME=VALUE, not '{}'", name, given));
      }
      map[given.substr(0, equals)] = given.substr(equals + 1);
    }).take_all();
    return *this;
  }

  CLI::Option& number(const std::string& name, std::int64_t least, std::int64_t most, const std::string& help,
                      const std::function<void(std::int64_t)>& take) {
    return each(name, name.starts_with('-') ? "N" : "", help, [=](const std::string& given) {
      const auto value = parse_integer(given);
      if (!value || *value < least || *value > most) {
        const std::string upper = most == unbounded ? "" : " to " + with_commas(most);
        throw wrong_usage(fmt::format("{} is a whole number from {}{}, not '{}'", name, least, upper, given));
      }
      take(*value);
    });
  }

  Command& run(const std::string& help = "The run's id", bool is_required = true) {
    number("RUN", 1, unbounded, help, [&run_id = options_.run_id](auto id) { run_id = id; }).required(is_required);
    return *this;
  }
  Command& task() {
    const auto take = [&tasks = options_.tasks](const std::string& key) { tasks.push_back(key); };
    each("TASK", "", "The task's key", take).required();
    return *this;
  }
  Command& job() {
    text("JOB", "", options_.job,
         "A key in this bundle, a bundle's folder, a Jobs API file, a notebook or a saved job");
    return target();
  }
  Command& target() {
    text("-t,--target", "TARGET", options_.target, "The bundle's target");
    return pairs("--var", options_.variables, "Set a bundle variable");
  }
  Command& parameters() { return pairs("--param", options_.parameters, "Set a parameter"); }
  Command& strict() { return flag("--strict", options_.strict, "Refuse what Databricks would refuse"); }
  Command& warehouse(bool is_required = false) {
    return text("--warehouse", "NAME", options_.warehouse, "A warehouse of rowcall.yml, or embedded", is_required);
  }
  Command& as() { return text("--as", "PRINCIPAL", options_.principal, "With only this principal's privileges"); }
  Command& only() {
    return texts("--only", "TASKS", options_.only, "Only these tasks: KEY, +KEY with ancestors, KEY+ with dependants",
                 ',');
  }
  Command& where() {
    return texts("--where", "COLUMN=VALUE", options_.where, "Rows with this value, or with != any other");
  }
  Command& limit(const std::string& help) {
    number("--limit", 0, unbounded, help, [&limit = options_.limit](auto count) { limit = count; });
    return *this;
  }
  Command& iterations(const std::string& help) {
    const auto take = [&iterations = options_.iterations](auto index) { iterations.push_back(index); };
    number("--iteration", 0, unbounded, help, take).take_all()->delimiter(',');
    return *this;
  }
  Command& attempt() {
    number("--attempt", 0, std::numeric_limits<int>::max(), "The attempt, from 0; the latest by default",
           [&attempt = options_.attempt](auto number) { attempt = static_cast<int>(number); });
    return *this;
  }
  Command& execution() {
    number("--concurrency", 1, limits::loop_concurrency, "Iterations at once, in every loop",
           [&concurrency = options_.concurrency](auto count) { concurrency = static_cast<int>(count); });
    return python();
  }
  Command& quiet() { return flag("-q,--quiet", options_.quiet, "Do not show what tasks print"); }
  Command& exporting() {
    text("--format", "FORMAT", options_.format, "csv or parquet");
    return text("-o,--output", "FILE", options_.output,
                "Write the rows to this file, whose extension gives the format");
  }
  Command& python() { return text("--python", "PATH", options_.python, "Run Python code with this interpreter"); }

 private:
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  CLI::App& app_;
  Options& options_;
};

void declare_running(CLI::App& app, Options& options) {
  Command(app, options, "run", "Run a job and wait for it",
          {"run nightly -t dev --param day=2026-01-31", "run job.json --limit 5", "run --only report+",
           "run load.py --param market=NL", "run --watch --limit 1"})
      .job()
      .parameters()
      .only()
      .execution()
      .warehouse()
      .limit("Try only the first N rows of each loop")
      .text("--inputs", "JSON", options.inputs,
            "Run the loop that --only names over this array, and not its own inputs")
      .flag("--watch", options.watch, "Run it again whenever one of its files is saved")
      .quiet()
      .as()
      .strict();
  Command(app, options, "repair", "Rerun what did not succeed, or what you choose, and what depends on it",
          {"repair 12", "repair 12 --iteration 3", "repair 12 --where market=NL --dry-run", "repair 12 --refresh"})
      .run()
      .texts("--task", "KEY", options.tasks, "Only this task", ',')
      .iterations("Only this iteration, even if it succeeded")
      .where()
      .flag("--failed", options.failed, "Of those chosen, only what did not succeed")
      .flag("--refresh", options.refresh, "Read the loop's rows again: those chosen, or else all")
      .flag("--dry-run", options.dry_run, "Show what would rerun")
      .parameters()
      .quiet()
      .execution();
  Command(app, options, "debug", "Run one task or iteration again, and stop in a debugger where it fails",
          {"debug 12 each_market --iteration 3", "debug 12 each_market --where market=NL --listen 5678"})
      .run()
      .task()
      .iterations("The iteration, from 0")
      .where()
      .python()
      .number("--listen", 0, 65'535, "Wait for an editor on this port, through debugpy; 0 for any",
              [&options](auto port) { options.debug_port = static_cast<int>(port); });
  Command(app, options, "undo", "Take back the rows that a run wrote to managed tables",
          {"undo 12 --dry-run", "undo 12 --task each_market --iteration 3"})
      .run()
      .texts("--task", "KEY", options.tasks, "Only what this task wrote")
      .iterations("Only what this iteration wrote")
      .flag("--dry-run", options.dry_run, "Show what would change");
  Command(app, options, "backfill", "Run a job once for each day of a range, oldest first",
          {"backfill nightly --from 2026-01-01 --to 2026-01-31 --param 'day={{backfill.iso_date}}'",
           "backfill hourly --from 2026-01-01T06:00 --to 2026-01-01T18:00 --every 2h --dry-run"})
      .job()
      .text("--from", "DATE", options.from, "The first date or time, in UTC", true)
      .text("--to", "DATE", options.to, "The last one, which is included", true)
      .text("--every", "STEP", options.step, "hour, day, week or month, or a multiple such as 6h; day by default")
      .text("--name", "NAME", options.name, "Under a new name, dates that were backfilled before run again")
      .flag("--dry-run", options.dry_run, "Show what would run")
      .parameters()
      .only()
      .warehouse()
      .execution();
  Command(app, options, "resume", "Finish the runs that a crash interrupted", {"resume", "resume 12"})
      .run("Only this run, even if a later one has overtaken it", false);
}

void declare_checking(CLI::App& app, Options& options) {
  Command(app, options, "validate", "Check a job or a whole bundle without running anything",
          {"validate", "validate nightly -t prod --strict"})
      .job()
      .parameters()
      .strict();
  Command(app, options, "plan", "Run only a job's lookups, and show what each iteration would receive",
          {"plan nightly", "plan job.json --limit 10 --json"})
      .job()
      .parameters()
      .only()
      .warehouse()
      .limit("Show only the first N rows of each loop")
      .strict();
  Command(app, options, "init", "Write a small working bundle",
          {"init", "init my_project", "init shop --from-database postgresql://reader@localhost/shop"})
      .text("FOLDER", "", options.path, "Where; this folder by default")
      .text("--from-database", "URL", options.database_url, "One that copies this database's tables");
}

void declare_history(CLI::App& app, Options& options) {
  CLI::App& runs = *app.add_subcommand("runs", "List, show and cancel runs");
  Command(runs, options, "list", "List runs, newest first", {"runs list", "runs list nightly --limit 5"})
      .job()
      .limit("At most N runs; 25 by default, and all with --json");
  Command(runs, options, "show", "Show a run with its tasks, iterations and errors", {"runs show 12"}).run();
  Command(runs, options, "cancel", "Stop a run, leaving it repairable", {"runs cancel 12"}).run();
  Command(app, options, "iterations", "List a loop's iterations in input order",
          {"iterations 12 each_market --failed", "iterations 12 each_market --where market=NL --json"})
      .run()
      .task()
      .flag("--failed", options.failed, "Only those that failed or timed out")
      .texts("--state", "STATE", options.states, "Only those in this state", ',')
      .exporting()
      .where();
  Command(app, options, "logs", "Show one attempt's output",
          {"logs 12 read_markets", "logs 12 each_market --iteration 3 --attempt 0"})
      .run()
      .task()
      .iterations("The iteration, from 0")
      .where()
      .flag("-f,--follow", options.follow, "Show what it prints until it ends; for a loop, every iteration")
      .attempt();
  Command(app, options, "history", "Show one row across runs: when it last succeeded and how long it takes",
          {"history nightly --where market=NL"})
      .job()
      .where()
      .texts("--task", "KEY", options.tasks, "Only this loop", ',')
      .limit("List at most N entries; 25 by default, and all with --json");
}

void declare_home(CLI::App& app, Options& options) {
  Command(app, options, "sql", "Run SQL statements, or open a prompt",
          {"sql 'SELECT * FROM config.markets WHERE market = :m' --param m=NL", "sql -f setup.sql",
           "sql 'TABLE sales' -o sales.parquet"})
      .text("TEXT", "", options.text, "The statements")
      .text("-f,--file", "FILE", options.file, "Read them from a file, or with - from standard input")
      .warehouse()
      .parameters()
      .exporting()
      .as()
      .strict();
  Command(app, options, "python", "Run Python with spark, dbutils and display on the home",
          {"python", "python explore.py 2026-01-31", "python --python .venv/bin/python -m pytest",
           "python --python .venv/bin/python --install"})
      .texts("ARGUMENTS", "", options.python_arguments, "For Python: a script and its arguments, -c CODE or -m MODULE")
      .python()
      .flag("--install", options.installs, "From now on, that interpreter always starts this way")
      .flag("--uninstall", options.uninstalls, "Undo --install");
  Command attach(app, options, "attach", "Serve the session of a `rowcall python`, which starts this by itself",
                 {"attach 3 4"});
  attach.python();
  attach
      .number("SOCKET", 0, std::numeric_limits<int>::max(), "The descriptor of Python's requests",
              [&options](auto number) { options.socket = static_cast<int>(number); })
      .required();
  attach
      .number("BELL", 0, std::numeric_limits<int>::max(), "The descriptor on which it cancels them",
              [&options](auto number) { options.bell = static_cast<int>(number); })
      .required();
  Command(app, options, "import", "Load a table from a spreadsheet's CSV file",
          {"import markets.csv config.markets", "import markets.csv main.config.markets --replace"})
      .text("FILE", "", options.file, "The file, or - for standard input", true)
      .text("TABLE", "", options.name, "The table, which is created if need be", true)
      .flag("--replace", options.replace, "Replace the rows of a table that exists")
      .flag("--append", options.append, "Add to them")
      .text("--encoding", "NAME", options.encoding, "Such as windows-1252 or windows-31j; by default UTF-8")
      .text("--separator", "TEXT", options.separator, "Between the cells; by default a comma, semicolon, tab or bar")
      .number("--header-line", 1, std::numeric_limits<int>::max(), "The line that names the columns",
              [&options](auto line) { options.header_line = static_cast<int>(line); });
  CLI::App& queries = *app.add_subcommand("queries", "Save and list queries");
  Command(queries, options, "save", "Save a query; one of the same name keeps its id",
          {"queries save read_markets -f read_markets.sql"})
      .text("NAME", "", options.name, "The query's name", true)
      .text("-f,--file", "FILE", options.file, "Its SQL, or - for standard input", true);
  Command(queries, options, "list", "List the saved queries", {"queries list"});
  CLI::App& workspace = *app.add_subcommand("workspace", "Keep notebooks and files under /Workspace");
  Command(workspace, options, "import", "Copy a notebook or file into the workspace",
          {"workspace import process_market.py /Workspace/Users/me/process_market"})
      .text("FILE", "", options.file, "The local file", true)
      .text("PATH", "", options.path, "Its path in the workspace", true);
  Command(workspace, options, "list", "List a workspace folder", {"workspace list /Workspace/Users/me"})
      .text("PATH", "", options.path, "The folder; /Workspace by default");
  Command(app, options, "backup", "Copy the home, even while runs are going", {"backup /backups/monday"})
      .text("FOLDER", "", options.path, "A new or empty folder", true);
  Command(app, options, "restore", "Make a new home from a backup", {"restore /backups/monday --home restored"})
      .text("FOLDER", "", options.path, "The backup", true);
  Command(app, options, "retention", "Show or set how long ended runs are kept", {"retention 30", "retention off"})
      .text("DAYS", "", options.text, "A number of days, or off to keep every run");
}

void declare_clusters(CLI::App& app, Options& options) {
  CLI::App& warehouses = *app.add_subcommand("warehouses", "List and check the warehouses of rowcall.yml");
  Command(warehouses, options, "list", "List the warehouses with their state and version", {"warehouses list"});
  Command(warehouses, options, "check", "Run a statement on each warehouse, and fail if one cannot",
          {"warehouses check", "warehouses check big"})
      .text("NAME", "", options.name, "Only this one");
  Command(*app.add_subcommand("samples", "Put the sample tables on a cluster"), options, "load",
          "Copy samples.wanderbricks to a cluster",
          {"samples load --warehouse big", "samples load --warehouse big --only properties"})
      .warehouse(true)
      .texts("--only", "TABLES", options.only, "Only these tables", ',')
      .flag("--replace", options.replace, "Drop and copy again the tables that are there");
  Command(app, options, "compare", "Run a job on two warehouses, with its writes on both, and show what differs",
          {"compare nightly --warehouse big", "compare nightly --warehouse big --against old --limit 10"})
      .job()
      .warehouse()
      .text("--against", "NAME", options.against, "The other warehouse; embedded by default")
      .parameters()
      .only()
      .execution()
      .limit("Try only the first N rows of each loop");
}

void declare_secrets(CLI::App& app, Options& options) {
  CLI::App& secrets = *app.add_subcommand("secrets", "Keep values that notebooks read and output hides");
  Command(secrets, options, "put", "Store a value from a prompt or standard input, without its last line end",
          {"secrets put shop api_key", "secrets put shop certificate -f client.pem"})
      .text("SCOPE", "", options.scope, "Its scope, which is created if need be", true)
      .text("KEY", "", options.name, "Its key", true)
      .text("-f,--file", "FILE", options.file, "Store exactly this file's bytes, or with - those of standard input");
  Command(secrets, options, "list", "List keys, never values", {"secrets list", "secrets list shop"})
      .text("SCOPE", "", options.scope, "Only those of this scope");
  Command(secrets, options, "delete", "Delete a secret", {"secrets delete shop api_key"})
      .text("SCOPE", "", options.scope, "Its scope", true)
      .text("KEY", "", options.name, "Its key", true);
  Command(secrets, options, "scopes", "List the scopes", {"secrets scopes"});
  Command(secrets, options, "create-scope", "Create an empty scope", {"secrets create-scope shop"})
      .text("SCOPE", "", options.scope, "Its name", true);
  Command(secrets, options, "delete-scope", "Delete a scope with all of its secrets", {"secrets delete-scope shop"})
      .text("SCOPE", "", options.scope, "Its name", true);
}

void declare_serving(CLI::App& app, Options& options) {
  Command(app, options, "deploy", "Save a bundle's jobs and files in the home, where the server runs them",
          {"deploy", "deploy path/to/bundle -t prod --var catalog=main"})
      .text("BUNDLE", "", options.job, "The bundle's folder; this one by default")
      .target()
      .strict();
  Command(*app.add_subcommand("jobs", "List the saved jobs"), options, "list",
          "List the saved jobs with their triggers and next firing", {"jobs list"});
  api::Settings& server = options.server;
  Command(app, options, "serve", "Serve the REST API, and fire the saved jobs' schedules and triggers",
          {"serve", "serve --host 0.0.0.0 --allow-host jobs.example.com --tls-cert cert.pem --tls-key key.pem"})
      .text("--host", "ADDRESS", server.host, "Where to listen; 127.0.0.1 by default")
      .text("--tls-cert", "FILE", server.certificate, "Serve HTTPS with this PEM certificate")
      .text("--tls-key", "FILE", server.private_key, "Its private key")
      .flag("--allow-plain-http", server.allows_plain_http, "Listen beyond loopback without TLS")
      .texts("--allow-host", "NAME", server.host_names, "A name by which clients reach this server", ',')
      .number("--port", 0, 65'535, fmt::format("The port; {} by default, and 0 for any", server.port),
              [&server](auto port) { server.port = static_cast<int>(port); });
  CLI::App& tokens = *app.add_subcommand("tokens", "Create, list and revoke the server's tokens");
  Command(tokens, options, "create", "Print a new token, which cannot be shown again",
          {"tokens create dashboard --read-only", "tokens create laptop --user ana --days 90"})
      .text("NAME", "", options.name, "What it is for", true)
      .flag("--read-only", options.read_only, "It changes nothing, runs no SQL and reads no secret")
      .text("--user", "NAME", options.principal, "The user or service principal that it acts as; you by default")
      .number("--days", 1, 36'500, "It expires after N days",
              [&options](auto days) { options.days = static_cast<int>(days); });
  Command(tokens, options, "list", "List the tokens by name", {"tokens list"});
  Command(tokens, options, "revoke", "End a token and its browser sessions, at once", {"tokens revoke dashboard"})
      .text("NAME", "", options.name, "Its name", true);
}

void declare_team(CLI::App& app, Options& options) {
  const auto named = [&](CLI::App& parent, const std::string& verb, const std::string& summary,
                         const std::string& example) {
    Command command(parent, options, verb, summary, {fmt::format("{} {} {}", parent.get_name(), verb, example)});
    command.text("NAME", "", options.name, "Its name", true);
    return command;
  };
  CLI::App& users = *app.add_subcommand("users", "Keep the server's users and service principals");
  named(users, "create", "Create a user", "ana")
      .flag("--admin", options.is_admin, "As an administrator")
      .flag("--service", options.is_service, "As a service principal");
  Command(users, options, "list", "List the users and service principals", {"users list"});
  named(users, "deactivate", "Stop a user's tokens, and the jobs that run as that user", "ana");
  named(users, "activate", "Let them work again", "ana");
  named(users, "delete", "Delete a user, with its tokens and permissions", "ana");
  CLI::App& groups = *app.add_subcommand("groups", "Keep groups of users");
  named(groups, "create", "Create a group", "analysts");
  Command(groups, options, "list", "List the groups with their members", {"groups list"});
  named(groups, "add", "Add a member to a group", "analysts ana")
      .text("MEMBER", "", options.principal, "A user or group", true);
  named(groups, "remove", "Take a member out of a group", "analysts ana")
      .text("MEMBER", "", options.principal, "A user or group", true);
  named(groups, "delete", "Delete a group", "analysts");
  Command(*app.add_subcommand("grants", "Find the grants that a run needed"), options, "needed",
          "Print the least GRANT statements that a run needed", {"grants needed 12 --for loader"})
      .run()
      .text("--for", "PRINCIPAL", options.principal, "Whom to grant to; the one that it ran as by default");
}

void declare_installation(CLI::App& app, Options& options) {
  Command(app, options, "doctor", "Check the home, Python and the warehouses, and say how to fix what is wrong",
          {"doctor", "doctor --python .venv/bin/python"})
      .python();
  Command(app, options, "completions", "Print a shell's script for completing commands",
          {"completions bash > ~/.local/share/bash-completion/completions/rowcall"})
      .text("SHELL", "", options.name, "bash, zsh or fish", true);
  Command(app, options, "manual", "Print the man page's source", {"manual | man -l -"});
}

}  // namespace

void declare_commands(CLI::App& app, Options& options) {
  declare_running(app, options);
  declare_checking(app, options);
  declare_history(app, options);
  declare_home(app, options);
  declare_clusters(app, options);
  declare_secrets(app, options);
  declare_serving(app, options);
  declare_team(app, options);
  declare_installation(app, options);
}

}  // namespace rowcall::cli
