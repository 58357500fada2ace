#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/output.h"
#include "model/references.h"
#include "store/database.h"
#include "store/records.h"

namespace rowcall::store {

// Steps through a loop's iterations in input order, holding one at a time.
class IterationCursor {
 public:
  IterationCursor(Rows rows, const engine::TaskState& loop)
      : rows_(std::move(rows)), next_fresh_(loop.loop.next_fresh) {}
  std::optional<IterationRecord> next();

 private:
  Rows rows_;
  Index next_fresh_;
};

// Jobs, saved queries and the history of runs, in one SQLite file. One object serves one thread at a time; others,
// in any process, may read meanwhile. Only the home's owner writes.
class Store {
 public:
  // Creates or migrates the file. ":memory:" gives a store that lasts as long as the object.
  explicit Store(const fs::path& file);
  virtual ~Store() = default;

  // Commits all that `work` wrote or, if it throws, nothing. The commit survives a crash of the process at once,
  // and a power cut after `sync`.
  void transact(const std::function<void()>& work);
  // Leaves the transaction open unless `work` gives true, and goes on in one that was left open. If `work` throws,
  // all of it is lost.
  void gather(const std::function<bool()>& work);
  // Inside a transaction. If `work` throws, only what it wrote is lost.
  void nest(const std::function<void()>& work);
  bool is_gathering() const { return database_.in_transaction(); }
  void drop_gathered();
  virtual void sync();
  // Everything that `work` reads is of one moment, and on disk before it is shown to anyone.
  void read_consistently(const std::function<void()>& work);
  // The same for all that this object reads from now on.
  void hold_snapshot();
  // Of the snapshot, if one is held.
  void copy_to(const fs::path& file);

  // store.cc: settings.
  std::optional<std::string> setting(std::string_view name);
  void set_setting(std::string_view name, const std::optional<std::string>& value);
  // Random, and made with the file. Run ids are unique only together with it.
  const std::string& identity() const { return identity_; }

  // saved.cc: queries and jobs.
  // One with no id is new.
  QueryRecord save_query(QueryRecord query, Millis now);
  std::optional<QueryRecord> find_query(std::string_view id);
  // These pass over the trashed ones.
  std::optional<QueryRecord> find_query_named(std::string_view name);
  std::vector<QueryRecord> queries(std::string_view after_name = "", std::int64_t limit = -1);
  Id save_definition(std::string_view jobs);
  std::string definition(Id id);
  // A job that was only seen never replaces one of another kind.
  void save_job(const JobRecord& job, Millis now);
  void delete_job(model::JobId id);
  std::optional<JobRecord> find_job(model::JobId id);
  // By id, key or name; the most recently saved first.
  std::vector<JobRecord> find_jobs(std::string_view name);
  // Newest first.
  std::vector<JobRecord> jobs(const JobFilter& filter);
  // As JobFilter::after, for the page that ends before this job. Nothing if it is the first.
  std::optional<std::pair<Millis, model::JobId>> start_of_jobs_before(const JobRecord& job, const JobFilter& filter,
                                                                      std::int64_t size);
  // Whether the code of an unfinished run has a path that holds this text.
  bool unfinished_runs_mention(std::string_view text);
  void replace_in_definitions(std::string_view text, std::string_view replacement);

  // triggers.cc: what triggers have seen and fired.
  Id add_trigger(model::JobId job_id, std::string_view settings, std::optional<Millis> due);
  void save_trigger(const TriggerRecord& trigger);
  void delete_trigger(Id id);
  std::vector<TriggerRecord> triggers(model::JobId job_id);
  // With those that watch something or have a firing to finish.
  std::vector<TriggerRecord> triggers_due(Millis time);
  // The files or table versions that the trigger has accounted for.
  TextMap marks(Id trigger_id);
  void set_mark(Id trigger_id, std::string_view name, const std::optional<std::string>& mark);

  // notifications.cc: those that are still to be delivered.
  void add_notification(const NotificationRecord& notification);
  // The oldest for each job and destination.
  std::vector<NotificationRecord> next_notifications();
  void postpone_notification(Id id, Millis due);
  void delete_notification(Id id);

  // tokens.cc: who may use the server.
  void add_token(const TokenRecord& token);
  void delete_token(std::string_view name);
  std::vector<TokenRecord> tokens();
  void add_browser_session(std::string_view hash, std::string_view token_hash, Millis now, Millis end_time);
  void delete_browser_session(std::string_view hash);
  std::optional<std::string> token_of_browser_session(std::string_view hash, Millis now);

  // team.cc: principals, permissions, what runs needed, and the audit log.
  std::vector<Principal> principals();
  // Of a built-in one, only the members. One that is deleted loses its tokens, its groups and all but what it owns.
  void save_principal(const Principal& principal);
  AccessList access_list(const Guarded& object);
  void set_access_list(const Guarded& object, const AccessList& list);
  void delete_access_lists_below(const Guarded& folder);
  // With those of all inside it.
  void move_access_lists(const Guarded& folder, const Guarded& to);
  std::vector<std::string> keys_with_permission(Guarded::Kind kind, PrincipalId principal);
  void add_need(Id run_id, const Need& need);
  // With those of its children.
  Needs needs_of_family(Id run_id);
  // Entries are kept for a year.
  void add_to_audit(const AuditEntry& entry, Millis now);
  std::optional<AuditRecord> audit_after(Id id);

  // runs.cc: runs and their tasks.
  // Reserves an id; `save_run` must follow in the same transaction.
  Id create_run(const RunRecord& run);
  void save_run(const RunRecord& run, Millis now);
  std::optional<RunRecord> find_run(Id id);
  bool has_run(Id id);
  // Newest first.
  std::vector<RunRecord> runs(const RunFilter& filter);
  // Oldest first, and without the children that an attempt waits for.
  std::vector<Id> unfinished_roots();
  void mark_unfinished_interrupted();
  void mark_interrupted(Id id);
  std::vector<Id> interrupted_runs(model::JobId job_id);
  // As RunRecord::overtaken_by, which `save_run` leaves alone.
  std::optional<Id> overtaker(Id id);
  void set_overtaker(Id id, std::optional<Id> later);
  // Sealed, by service/runs/stored_callers.h.
  std::optional<std::string> caller(Id id);
  void set_caller(Id id, const std::optional<std::string>& sealed);
  // This run, and the child runs that count as successes in it, as far as they did not wholly succeed.
  std::vector<Id> runs_with_undone_work(Id id);
  std::vector<PassRecord> passes(Id run_id);
  void add_warning(Id run_id, std::string_view text);
  std::vector<std::string> warnings(Id run_id);
  // Gives the run a record for each of the job's tasks, keeping those that it has.
  void place_tasks(Id run_id, const model::Job& job);
  // In the job's order, then any that the job no longer has.
  std::vector<TaskRecord> tasks(Id run_id);
  void save_task(Id task_id, const engine::TaskState& state);
  void save_loop_inputs(Id task_id, const LoopInputs& inputs);
  // Deletes the runs that ended before `time`, each with all of its children, and counts them.
  std::int64_t delete_runs_before(Millis time);
  // Its children stay, as runs of their own.
  void delete_run(Id id);
  // Submitted runs count as job 0.
  std::optional<Id> run_of_token(model::JobId job_id, std::string_view idempotency_token);
  void save_run_token(model::JobId job_id, std::string_view idempotency_token, Id run_id);
  void delete_run_token(model::JobId job_id, std::string_view idempotency_token);
  // For an id made by `attempt_run_id` or `task_run_id`.
  std::optional<Placement> locate(Id id);

  // loops.cc: lists and iterations.
  Id create_list(Id run_id, const std::vector<std::string>& items, bool is_cut);
  ListRecord list(Id list_id);
  std::vector<std::string> list_items(Id list_id, Index count);
  std::string input(const TaskRecord& loop, Index index);
  // Far quicker than `iterations`, which it otherwise follows.
  std::vector<Index> indexes_where(const TaskRecord& loop, const std::function<bool(std::string_view input)>& matches);
  void save_row_change(Id task_id, int pass, const RowChange& change);
  std::vector<RowChange> row_changes(Id task_id, int pass);
  void save_iteration(Id task_id, const engine::Iteration& iteration);
  std::vector<engine::Iteration> active_iterations(Id task_id);
  // Those that failed, were cancelled or never started, in a loop that has ended.
  std::vector<engine::Iteration> iterations_short(const TaskRecord& loop);
  IterationCursor iterations(const TaskRecord& loop, Index first = 0);
  std::vector<Index> failed_indexes(Id task_id, int limit);
  // Equal errors of the failed iterations, the commonest first.
  // The rows that a repair has queued and not started, each with how it had failed.
  std::map<Index, engine::State> failures_to_rerun(Id task_id);
  Index count_waiting_to_retry(Id task_id);
  // By kind. Where a group's messages differ, its own is their pattern.
  std::vector<ErrorGroup> error_groups(Id task_id, int limit);

  // attempts.cc: attempts and what they produced.
  // Known beforehand, since an attempt's arguments may hold it. Not even a rollback makes this object give one twice,
  // since a worker may be running under it.
  Id next_attempt_id();
  void start_attempt(Id task_id, Index index, const AttemptRecord& attempt, const model::Arguments& arguments);
  void set_child_run(Id attempt_id, Id child_run_id);
  // The task or iteration of the run that started the child.
  std::optional<std::pair<Id, Index>> caller_of_child(Id run_id, Id child_run_id);
  // The running attempt, if there is one.
  void mark_canceled(Id task_id, Index index);
  void add_sent_write(Id attempt_id, const std::string& target);
  // With `attempt.list_id`, that list holds the rows of the output's last table.
  void end_attempt(Id task_id, const AttemptRecord& attempt, const model::Output& output, const TextMap& values);
  std::optional<AttemptRecord> find_attempt(Id task_id, Index index, int number);
  std::vector<AttemptRecord> attempts(Id task_id, Index index);
  // Of a loop's iterations in input order, starting at the given attempt.
  std::vector<std::pair<Index, AttemptRecord>> attempts_from(Id task_id, Index index, int number, int limit);
  model::Arguments arguments(Id attempt_id);
  // A list's rows are read up to the limit for output.
  model::Output output(Id attempt_id);
  std::optional<std::string> task_value(Id attempt_id, std::string_view name);
  // One error of each code among the attempts that the run's failed tasks had in that pass.
  std::vector<Problem> kinds_of_error(Id run_id, int pass);
  // True unless the attempt is running, or may yet start under that key.
  bool attempt_is_over(Id run_id, std::string_view task_key, Index index, int number);

 protected:
  // Tests crash on either side of it.
  virtual void commit();

 private:
  Database database_;
  std::string identity_;
  std::optional<Id> last_attempt_id_;
};

}  // namespace rowcall::store
