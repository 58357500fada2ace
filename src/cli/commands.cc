#include "cli/commands.h"

#include <algorithm>
#include <array>

namespace rowcall::cli {
namespace {

enum class Runs { anywhere, in_owner };

struct Command {
  std::string_view name;
  int (*carry_out)(const Context&);
  Runs runs = Runs::anywhere;
};

constexpr std::array commands{
    Command{"run", run_job, Runs::in_owner},
    Command{"repair", repair_run, Runs::in_owner},
    Command{"debug", debug_attempt, Runs::in_owner},
    Command{"undo", undo_run, Runs::in_owner},
    Command{"resume", resume_runs, Runs::in_owner},
    Command{"runs cancel", cancel_run, Runs::in_owner},
    Command{"backfill", backfill_job, Runs::in_owner},
    Command{"deploy", deploy_bundle, Runs::in_owner},
    Command{"plan", plan_job, Runs::in_owner},
    Command{"sql", run_sql, Runs::in_owner},
    Command{"attach", attach_python, Runs::in_owner},
    Command{"compare", compare_job, Runs::in_owner},
    Command{"warehouses list", list_warehouses, Runs::in_owner},
    Command{"warehouses check", check_warehouses, Runs::in_owner},
    Command{"samples load", load_samples, Runs::in_owner},
    Command{"doctor", run_doctor, Runs::in_owner},
    Command{"import", import_table, Runs::in_owner},
    Command{"queries save", save_query, Runs::in_owner},
    Command{"backup", back_up_home, Runs::in_owner},
    Command{"retention", set_retention, Runs::in_owner},
    Command{"serve", serve, Runs::in_owner},
    Command{"tokens create", create_token, Runs::in_owner},
    Command{"tokens revoke", revoke_token, Runs::in_owner},
    Command{"users create", create_principal, Runs::in_owner},
    Command{"users delete", delete_principal, Runs::in_owner},
    Command{"users activate", set_user_active, Runs::in_owner},
    Command{"users deactivate", set_user_active, Runs::in_owner},
    Command{"groups create", create_principal, Runs::in_owner},
    Command{"groups delete", delete_principal, Runs::in_owner},
    Command{"groups add", change_members, Runs::in_owner},
    Command{"groups remove", change_members, Runs::in_owner},
    Command{"users list", list_principals},
    Command{"groups list", list_principals},
    Command{"grants needed", show_needed_grants},
    Command{"tokens list", list_tokens},
    Command{"jobs list", list_jobs},
    Command{"validate", validate_job},
    Command{"python", run_python},
    Command{"init", init_bundle},
    Command{"runs list", list_runs},
    Command{"runs show", show_run},
    Command{"iterations", list_iterations},
    Command{"logs", show_logs},
    Command{"history", show_history},
    Command{"queries list", list_queries},
    Command{"workspace import", import_to_workspace},
    Command{"workspace list", list_workspace},
    Command{"secrets put", put_secret},
    Command{"secrets list", list_secrets},
    Command{"secrets delete", delete_secret},
    Command{"secrets scopes", list_secret_scopes},
    Command{"secrets create-scope", create_secret_scope},
    Command{"secrets delete-scope", delete_secret_scope},
    Command{"restore", restore_home},
};

const Command& command_of(const Options& options) {
  const auto* found = std::ranges::find(commands, options.command, &Command::name);
  INVARIANT(found != commands.end());
  return *found;
}

}  // namespace

bool needs_owner(const Options& options) {
  return command_of(options).runs == Runs::in_owner || options.follow || options.format == "parquet";
}

int carry_out(const Context& context) {
  if (context.options.command != "sql") context.console.conceal_passwords();
  return command_of(context.options).carry_out(context);
}

int answer(const Context& context, const Json& json, const std::string& text) {
  context.console.out((context.options.json ? to_text(json) : printable_lines(text)) + "\n");
  return exit_success;
}

int reporting_errors(Console& console, const std::function<int()>& work) {
  int status = exit_usage;
  try {
    status = work();
  } catch (const service::InvalidJob& invalid) {
    for (const Problem& problem : invalid.problems()) console.report(problem);
  } catch (const UsageError& error) {
    console.report(error.problem());
  } catch (const std::exception& failure) {
    console.report(problem_of(failure));
    status = exit_failure;
  }
  console.flush();
  return status;
}

}  // namespace rowcall::cli
