#include "warehouse/embedded_session.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/optimisations.h"
#include "base/text.h"
#include "sql/file_write.h"
#include "sql/resolve/lent_functions.h"
#include "sql/script/runner.h"
#include "sql/syntax/statements.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/planned_query.h"
#include "warehouse/planner.h"

namespace rowcall::warehouse {
namespace {

using Fetch = std::function<void(const PlannedQuery&)>;

std::vector<sql::Statement> parse(const Script& script) {
  sql::Arguments arguments;
  for (const auto& [name, argument] : script.named) arguments[name] = {argument.text, argument.type};
  for (std::size_t i = 0; i < script.positional.size(); ++i) {
    arguments[fmt::format("?{}", i + 1)] = {script.positional[i].text, script.positional[i].type};
  }
  return sql::parse_script(script.text, arguments);
}

sql::Statement parse_one(const Script& script) {
  std::vector<sql::Statement> statements = parse(script);
  if (statements.size() == 1) return std::move(statements[0]);
  if (statements.empty()) throw Error("PARSE_EMPTY_STATEMENT", "There is no statement.", script.origin);
  throw sql::locate({"PARSE_SYNTAX_ERROR", "Only one statement can be given here."}, statements[1].offset, script.text,
                    script.origin);
}

// Gives errors their place in the script.
template <typename Work>
auto located(const Script& script, const sql::Statement& statement, Work work) {
  try {
    return work();
  } catch (const sql::Fault& fault) {
    throw sql::locate(fault.problem(), std::clamp(fault.offset(), statement.offset, statement.end), script.text,
                      script.origin);
  } catch (const Error& error) {
    if (!error.problem().place.file.empty()) throw;
    throw sql::locate(error.problem(), statement.offset, script.text, script.origin);
  }
}

// Runs a script's statements as the session runs any other.
class Host final : public sql::ScriptHost {
 public:
  using Run = std::function<void(const sql::Statement&, const Fetch&)>;

  Host(Run run, Fetch keep_result, std::stop_token stop)
      : run_(std::move(run)), keep_result_(std::move(keep_result)), stop_(std::move(stop)) {}

  void run(const sql::Statement& statement) override { run_(statement, keep_result_); }

  sql::Variable read(const sql::Statement& query, std::size_t most) override {
    sql::Variable rows;
    run_(query, [&](const PlannedQuery& planned) {
      rows = {sql::Type::array(sql::Type::nested(sql::Kind::structure, planned.columns())), sql::Value::of_items({})};
      planned.read([&](const Row& row) {
        rows.value.items.push_back(sql::Value::of_items(row));
        return rows.value.items.size() < most;
      });
    });
    return rows;
  }

  void throw_if_stopped() override {
    if (stop_.stop_requested()) throw canceled();
  }

 private:
  Run run_;
  Fetch keep_result_;
  std::stop_token stop_;
};

class EmbeddedSession final : public Session {
 public:
  EmbeddedSession(Storage& storage, SessionOptions options, sql::SessionState state)
      : storage_(storage), options_(std::move(options)), own_state_(std::move(state)) {}

  std::optional<Table> execute(const Script& script, RowLimit limit, std::stop_token stop) override {
    const std::vector<sql::Statement> statements = parse(script);
    const auto last_query = std::ranges::find_if(statements.rbegin(), statements.rend(), sql::gives_rows);
    remarks_ = {.only_queries = std::ranges::all_of(statements, sql::gives_rows)};
    Progress progress = resume(script);
    for (; progress.statements_done < statements.size(); ++progress.statements_done) {
      const sql::Statement& statement = statements[progress.statements_done];
      const Fetch fetch = [&](const PlannedQuery& query) {
        if (last_query == statements.rend() || &statement >= &*last_query) {
          progress.result = query.read_table(limit);
          progress.result_has_receipt = false;
        } else {
          query.read([](const Row&) { return true; });  // It may raise an error.
        }
      };
      Host host([&](const sql::Statement& each, const Fetch& rows) { run(each, rows, progress, stop); }, fetch, stop);
      const auto* program = std::get_if<sql::ProgramPtr>(&statement.body);
      located(script, statement,
              [&] { program != nullptr ? run_program(**program, state_, host) : host.run(statement); });
    }
    return std::move(progress.result);
  }

  Remarks remarks() const override { return remarks_; }

  std::optional<std::vector<Column>> describe(const Script& script) override {
    const sql::Statement statement = parse_one(script);
    if (!gives_rows(statement) && !std::holds_alternative<sql::Fault>(statement.body)) return std::nullopt;
    return located(script, statement, [&] {
      const Storage::Lease lease(storage_);
      return public_columns(Planner(storage_, lease, options_, caches_).plan(statement, state_).plan.columns);
    });
  }

  void fetch_arrow(const Script& script, const ArrowSink& sink, std::stop_token stop) override {
    const sql::Statement statement = parse_one(script);
    const Fetch fetch = [&](const PlannedQuery& query) { query.read_arrow(sink); };
    located(script, statement, [&] {
      if (!gives_rows(statement) && !std::holds_alternative<sql::Fault>(statement.body))
        throw Error("PARSE_SYNTAX_ERROR", "This is not a query.");
      Progress progress;
      run(statement, fetch, progress, stop);
    });
  }

  void lend_rows(const std::string& name, const std::vector<Column>& columns,
                 const std::vector<ArrowBatch>& batches) override {
    keep(storage_.loans.table(name, columns, batches));
  }

  void lend_function(const LentFunction& function) override { keep(storage_.loans.function(function)); }

 private:
  void keep(const sql::ObjectPtr& temporary) { state_.views[session_key(*temporary)] = temporary; }

  struct Progress {
    std::uint64_t script_hash = 0;
    std::size_t statements_done = 0;
    std::optional<Table> result;
    bool result_has_receipt = false;
    std::size_t receipts = 0;
  };

  Progress resume(const Script& script) {
    if (options_.receipt_key.empty()) return {};
    const std::uint64_t hash = stable_hash(script.text);
    const Storage::Lease lease(storage_);
    auto receipt = storage_.receipts.has(options_.receipt_key) ? Receipts::latest(lease->database, options_.receipt_key)
                                                               : std::nullopt;
    if (!receipt) return {hash};
    if (receipt->script_hash != hash) {
      throw Error("SCRIPT_CHANGED",
                  "A part of this SQL had taken effect before it was interrupted, and its text has changed since.",
                  script.origin, "Check the tables that it writes, then repair the task.");
    }
    state_ = std::move(receipt->session);
    const bool has_result = receipt->result.has_value();
    return {hash, receipt->statements_done, std::move(receipt->result), has_result, receipt->number};
  }

  // Locks can only be known from a plan, and the plan only holds under its locks, so this plans until the two agree.
  void run(const sql::Statement& statement, const Fetch& fetch, Progress& progress, const std::stop_token& stop) {
    const Storage::Lease lease(storage_);
    caches_.empty_if([&](const sql::Caches::Entry& entry) { return is_stale(entry); });
    Planner planner(storage_, lease, options_, caches_, stop);
    std::optional<Locks::Held> held;
    while (true) {
      if (stop.stop_requested()) throw canceled();
      auto [plan, version] = planner.plan(statement, state_);
      if (options_.strict && !plan.unportable.empty()) throw Error("NOT_PORTABLE", plan.unportable[0]);
      if (plan.files && options_.read_only)
        throw Error("READ_ONLY", "This statement would write files, which is not allowed here.");
      if (plan.writes()) {
        if (options_.read_only)
          throw Error("READ_ONLY", "This statement would change the warehouse, which is not allowed here.");
        plan.uses.emplace(all_data, sql::Access::append);
      }
      if (!plan.query && plan.steps.empty()) caches_.unfilled.clear();  // It reads no rows.
      if (!caches_.unfilled.empty()) {
        held.reset();
        fill_caches(lease, stop);
        continue;
      }
      const bool is_covered = plan.writes() && held && held->covers(plan.uses);
      if (!is_covered) {
        held.reset();
        storage_.make_samples(lease, plan, stop);
      }
      if (!plan.writes()) {
        if (read(lease, plan, version, fetch, stop)) return fill_caches(lease, stop);
        continue;
      }
      if (!is_covered) {
        held.emplace(storage_.locks, plan.uses, stop);
        // After a wait, current_timestamp must be later than that of the statement waited for.
        if (held->had_to_wait() || lease->directory.has_changed_since(version)) continue;
      }
      write(lease, plan, progress, stop);
      storage_.writes.add(plan);
      held.reset();
      storage_.checkpoint_if_due(lease, stop);
      return;
    }
  }

  bool is_stale(const sql::Caches::Entry& entry) {
    const auto has_changed = [&](const auto& each) {
      return storage_.writes.has_changed(each.first, *entry.filled_at);
    };
    const auto is_replaced = [&](const auto& each) {
      const auto now = state_.views.find(each.first);
      return now == state_.views.end() ? !each.first.starts_with(sql::unlisted_prefix) : now->second != each.second;
    };
    return std::ranges::any_of(entry.sources.stored, has_changed) ||
           std::ranges::any_of(entry.sources.temporary, is_replaced);
  }

  // Those that the last plan needs. It met the outer ones first, and they read the inner ones.
  void fill_caches(const Storage::Lease& lease, const std::stop_token& stop) {
    std::vector<sql::ObjectPtr> views = std::exchange(caches_.unfilled, {});
    std::ranges::reverse(views);
    for (const sql::ObjectPtr& view : views) {
      if (sql::Caches::Entry& entry = *caches_.find(view); !entry.filled_at) fill(lease, view, entry, stop);
    }
  }

  void fill(const Storage::Lease& lease, const sql::ObjectPtr& view, sql::Caches::Entry& entry,
            const std::stop_token& stop) {
    entry.is_filling = true;
    const Finally filled([&] { entry.is_filling = false; });
    Planner planner(storage_, lease, options_, caches_, stop);
    const Fetch hold = [&](const PlannedQuery& query) {
      entry.rows = storage_.loans.table([&](const ArrowSink& sink) { query.read_arrow(sink); });
    };
    while (!entry.filled_at) {
      const std::uint64_t writes = storage_.writes.total();
      const auto [plan, version] = planner.plan({sql::Caching{.verb = sql::Caching::Verb::fill, .view = view}}, state_);
      if (!caches_.unfilled.empty()) {
        fill_caches(lease, stop);
        continue;
      }
      entry.sources = caches_.seen;
      storage_.make_samples(lease, plan, stop);
      const bool passes = !entry.sources.varies && takes(Optimisation::empty_caches);
      if (passes || read(lease, plan, version, hold, stop)) entry.filled_at = writes;
    }
  }

  // Reading takes no locks. Gives false if a table was replaced or dropped just after the plan was made.
  bool read(const Storage::Lease& lease, const sql::Plan& plan, std::uint64_t version, const Fetch& fetch,
            const std::stop_token& stop) {
    const auto is_history = [](const auto& use) {
      return use.first.size() == 3 && use.first[0] == "system" && use.first[1] == "rowcall";
    };
    if (std::ranges::any_of(plan.uses, is_history)) remarks_.only_queries = false;  // It must see the run's last step.
    Row values;
    if (plan.query) {
      const PlannedQuery query(lease, plan, stop);
      try {
        if (plan.files) {
          check_may_reach(plan.files->path, options_.reaches_local_files);
          query.write_files(storage_.volumes(options_.project));
          caches_.empty_readers_of(plan.files->path);
        } else if (plan.change_session) {
          query.read([&](const Row& row) {
            values = row;
            return false;
          });
        } else {
          fetch(query);
        }
      } catch (const Error& error) {
        if (error.problem().code == table_vanished && lease->directory.has_changed_since(version)) return false;
        throw;
      }
    }
    if (plan.change_session) plan.change_session(state_, values);
    remark(plan, {});
    return true;
  }

  void write(const Storage::Lease& lease, const sql::Plan& plan, Progress& progress, const std::stop_token& stop) {
    std::vector<std::string> steps;
    steps.reserve(plan.steps.size());
    for (const sql::TermPtr& step : plan.steps) steps.push_back(lease->kernels.lower(step));
    const auto take_counts = [&](const std::vector<std::int64_t>& rows_changed) {
      if (stop.stop_requested()) throw canceled();
      remark(plan, rows_changed);
      if (state_.script.is_running() && !plan.counts.empty()) state_.script.row_count = remarks_.counts[0].second;
    };
    if (plan.known_append && is_enabled(Optimisation::constant_folding) && takes(Optimisation::row_appends)) {
      take_counts({1});
      if (lease->shared_commits.append(plan, issue_receipt(progress))) return note_receipt(progress);
    }
    Connection connection(lease->database);
    connection.run("BEGIN");
    std::vector<std::int64_t> rows_changed;
    rows_changed.reserve(steps.size());
    for (const std::string& step : steps) rows_changed.push_back(connection.run(step, stop));
    take_counts(rows_changed);
    if (const auto receipt = issue_receipt(progress)) Receipts::add(connection, *receipt);
    storage_.commit(lease, connection, plan);
    note_receipt(progress);
  }

  std::optional<Row> issue_receipt(const Progress& progress) {
    if (options_.receipt_key.empty()) return std::nullopt;
    const std::size_t done = progress.statements_done + (state_.script.is_running() ? 0 : 1);
    return storage_.receipts.issue(options_.receipt_key,
                                   {progress.script_hash, progress.receipts + 1, done, state_,
                                    progress.result_has_receipt ? std::nullopt : progress.result});
  }

  // Later receipts leave out what a committed one holds.
  void note_receipt(Progress& progress) {
    if (options_.receipt_key.empty()) return;
    ++progress.receipts;
    progress.result_has_receipt = progress.result.has_value();
    for (sql::Frame& frame : state_.script.frames) frame.rows_have_receipt = frame.rows != nullptr;
  }

  void remark(const sql::Plan& plan, const std::vector<std::int64_t>& rows_changed) {
    const auto note = [&](const std::string& text) {
      if (std::ranges::count(remarks_.notes, text) == 0) remarks_.notes.push_back(text);
    };
    std::ranges::for_each(plan.notes, note);
    std::ranges::for_each(plan.unportable, note);
    remarks_.counts.clear();
    for (const sql::Plan::Count& count : plan.counts) {
      std::int64_t& rows = remarks_.counts.emplace_back(count.name, count.known).second;
      for (const std::size_t step : count.steps) rows += rows_changed[step];
    }
  }

  Storage& storage_;
  const SessionOptions options_;
  sql::SessionState own_state_;
  sql::SessionState& state_ = options_.state ? *options_.state : own_state_;
  sql::Caches caches_;
  Remarks remarks_;
};

}  // namespace

std::unique_ptr<Session> make_session(Storage& storage, SessionOptions options, sql::SessionState state) {
  return std::make_unique<EmbeddedSession>(storage, std::move(options), std::move(state));
}

}  // namespace rowcall::warehouse
