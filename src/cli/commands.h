#pragma once

#include <functional>

#include "base/json.h"
#include "cli/context.h"
#include "service/views/run_view.h"

namespace rowcall::cli {

// Whether the command can be carried out only in the process that owns the home.
bool needs_owner(const Options& options);
// Returns the exit status.
int carry_out(const Context& context);
// Reports whatever `work` throws, and gives the exit status for it.
int reporting_errors(Console& console, const std::function<int()>& work);
// Prints whichever of the two is wanted, and gives the status for success.
int answer(const Context& context, const Json& json, const std::string& text);

// run_commands.cc
void report_warnings(const Context& context, const service::JobVersion& version);
int run_job(const Context& context);
int repair_run(const Context& context);
int resume_runs(const Context& context);
int cancel_run(const Context& context);

// debug_command.cc
int debug_attempt(const Context& context);

// undo_command.cc
int undo_run(const Context& context);

// backfill_command.cc
int backfill_job(const Context& context);

// job_commands.cc
int deploy_bundle(const Context& context);
int list_jobs(const Context& context);

// preview_commands.cc
int validate_job(const Context& context);
int plan_job(const Context& context);
// repair_preview.cc
int preview_repair(const Context& context, const service::JobVersion& version, const service::RepairRequest& request);

// history_commands.cc
int list_runs(const Context& context);
int show_run(const Context& context);
int list_iterations(const Context& context);
int show_history(const Context& context);
// logs_command.cc
int show_logs(const Context& context);
// By --iteration or --where, or engine::whole_task if the task is no loop. Throws UsageError unless that is one.
service::Index chosen_iteration(const Context& context, const service::TaskView& task);

// sql_command.cc
int run_sql(const Context& context);

// python_command.cc
int run_python(const Context& context);
// attach_command.cc
int attach_python(const Context& context);

// warehouse_commands.cc
int list_warehouses(const Context& context);
int check_warehouses(const Context& context);
int load_samples(const Context& context);
// compare_command.cc
int compare_job(const Context& context);

// doctor_command.cc
int run_doctor(const Context& context);
// For when there is no owner in which to check the rest.
int report_unusable_home(const Context& context, const Problem& problem);

// import_command.cc
int import_table(const Context& context);

// serve_commands.cc
// Throws UsageError for settings that are unsafe or unusable.
api::Settings server_settings(const Context& context);
int serve(const Context& context);
// token_commands.cc
int create_token(const Context& context);
int list_tokens(const Context& context);
int revoke_token(const Context& context);

// team_commands.cc
int create_principal(const Context& context);
int delete_principal(const Context& context);
int set_user_active(const Context& context);
int change_members(const Context& context);
int list_principals(const Context& context);
int show_needed_grants(const Context& context);

// init_command.cc
int init_bundle(const Context& context);

// home_commands.cc
int save_query(const Context& context);
int list_queries(const Context& context);
int import_to_workspace(const Context& context);
int list_workspace(const Context& context);
int back_up_home(const Context& context);
int restore_home(const Context& context);
int set_retention(const Context& context);

// secret_commands.cc
int put_secret(const Context& context);
int list_secrets(const Context& context);
int delete_secret(const Context& context);
int list_secret_scopes(const Context& context);
int create_secret_scope(const Context& context);
int delete_secret_scope(const Context& context);

}  // namespace rowcall::cli
