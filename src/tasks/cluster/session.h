#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "tasks/cluster/clusters.h"
#include "warehouse/session.h"

namespace rowcall::tasks {

// One Spark session, which is opened on first use. A task's Python process joins it, and takes its turns here.
class ClusterSession final : public warehouse::Session {
 public:
  struct Options {
    std::vector<std::string> tags;
    std::string lineage;  // As in Attempt. If it is empty, the session is not looked for after a crash.
    bool read_only = false;
    std::function<void(const std::string& target)> before_write;  // Once for each target. It may refuse.
    std::function<void(const std::string& cause)> on_write_in_doubt;
    TextMap settings;  // The spark_conf of the task's cluster.
  };

  // Throws Error if the token or the authorities cannot be read.
  ClusterSession(Clusters& clusters, std::shared_ptr<const model::Cluster> cluster, Options options);
  ~ClusterSession() override { close(); }

  std::optional<Table> execute(const warehouse::Script& script, warehouse::RowLimit limit,
                               std::stop_token stop) override;
  void stream(const warehouse::Script& script, const warehouse::ResultSink& sink, std::stop_token stop) override;
  std::optional<std::vector<Column>> describe(const warehouse::Script& script) override;
  void fetch_arrow(const warehouse::Script& script, const warehouse::ArrowSink& sink, std::stop_token stop) override;

  // In one statement, which carries the rows. Their columns must not share a name.
  void create_table(const std::string& name, const Table& content, const std::stop_token& stop);

  const model::Cluster& cluster() const { return *cluster_; }
  // What Python needs to reach this session. It holds the token.
  const Json& target() const { return target_; }
  // Gives Spark's `version` and its own `server_session_id`.
  const Json& open(const std::stop_token& stop);
  // Interrupts what an earlier attempt left running. Throws Error if that cannot be made sure.
  void release_lost();
  // Interrupts what still runs, and releases the session. Never throws.
  void close();

  enum class Wait { yes, no, shares_turn };
  // Also for a write that does not go through Spark.
  void announce_write(const std::string& target);
  // Gives a ticket, or nothing if the statement would have had to wait. It has a target if it may write.
  std::optional<int> begin_statement(const std::optional<std::string>& target, Wait wait, const std::stop_token& stop);
  // `doubt` is the cause if Spark did not say how it ended. Throws WRITE_OUTCOME_UNKNOWN if that was a write.
  void end_statement(int ticket, const std::optional<std::string>& doubt);
  bool has_statement_in_flight() const { return !in_flight_.empty(); }

 private:
  struct Flight {
    bool writes;
    bool has_turn;
  };

  Json request(const char* verb) const;
  Json statement_request(const char* verb, std::string_view statement, const warehouse::Script& script) const;
  void run(std::string_view statement, const warehouse::Script& script, const warehouse::ResultSink& sink,
           std::size_t rows_wanted, const std::stop_token& stop);
  void run_all(const warehouse::Script& script, const warehouse::ResultSink& sink, std::size_t rows_wanted,
               const std::stop_token& stop);
  void release(const std::string& session_id);

  Clusters& clusters_;
  std::shared_ptr<const model::Cluster> cluster_;
  Options options_;
  Json target_;
  fs::path notes_;  // Has an empty file for each session of the lineage that is not released.
  bool tidies_notes_ = false;
  Json opened_;
  bool needs_release_ = false;
  std::set<std::string> announced_;
  int tickets_ = 0;
  std::map<int, Flight> in_flight_;
};

}  // namespace rowcall::tasks
