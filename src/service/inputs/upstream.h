#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/references.h"
#include "store/store.h"

namespace rowcall::service {

// The facts that references can name about a run, with the job's defaults resolved under the request's parameters.
// Throws Error if a default has no value.
model::RunFacts run_facts(const model::Job& job, const store::RunRecord& run, model::Upstream& upstream);

// Answers references to other tasks from the run store. Answers are kept, as every iteration asks the same.
class StoredUpstream : public model::Upstream {
 public:
  StoredUpstream(store::Store& store, store::Id run_id) : store_(store), run_id_(run_id) {}

  model::TaskFacts facts(std::string_view task_key) override;
  std::optional<std::string> value(std::string_view task_key, std::string_view name) override;
  std::optional<std::vector<std::string>> rows(std::string_view task_key, bool first_only) override;

  // The list that holds a SQL task's result, or nothing if the task did not succeed.
  std::optional<store::Id> list_of(std::string_view task_key, bool must_be_whole);
  // Some task has moved on.
  void forget();

 private:
  const store::TaskRecord& task(std::string_view key);

  store::Store& store_;
  store::Id run_id_;
  std::vector<store::TaskRecord> tasks_;
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> values_;
};

}  // namespace rowcall::service
