// libFuzzer's target. An input's first line is text with references. The rest is JSON, which stands for a loop's
// inputs, and whose first item stands for every row and task value.

#include <cstdint>

#include "base/error.h"
#include "base/json_text.h"
#include "model/reference_syntax.h"
#include "model/references.h"

namespace rowcall::model {
namespace {

class OneItem final : public Upstream {
 public:
  explicit OneItem(std::string json) : json_(std::move(json)) {}

  TaskFacts facts(std::string_view key) override { return {70, 2, key.size() > 1 ? "FAILED" : ""}; }
  std::optional<std::string> value(std::string_view /*key*/, std::string_view name) override {
    return name.size() > 1 ? std::optional(json_) : std::nullopt;
  }
  std::optional<std::vector<std::string>> rows(std::string_view key, bool /*first_only*/) override {
    if (key.size() == 1) return std::nullopt;
    return std::vector(json_.starts_with('{') ? 1 : 0, json_);
  }

 private:
  std::string json_;
};

std::string first_item(std::string_view inputs) {
  std::vector<std::string> items;
  try {
    items = parse_inputs(inputs);
  } catch (const Error& error) {
    INVARIANT(error.problem().code == "INVALID_INPUTS" || error.problem().code == "LIMIT_EXCEEDED");
  }
  INVARIANT(parse_inputs(json_array(items)) == items);
  return items.empty() ? R"({"id":1,"note":null,"text":"{{job.id}}"})" : items[0];
}

std::optional<std::string> resolved(std::string_view text, const Scope& scope) try {
  return resolve(text, scope);
} catch (const Error& error) {
  INVARIANT(error.problem().code == "UNRESOLVED_REFERENCE");
  return std::nullopt;
}

// A reference means the same alone as in its text, and what lies between references stays as it is.
void check_resolving(std::string_view text, const Scope& scope) {
  std::optional<std::string> expected = "";
  std::size_t done = 0;
  while (const std::optional<Reference> reference = next_reference(text, done)) {
    INVARIANT(reference->offset >= done && text.substr(reference->offset).starts_with(reference->text));
    INVARIANT(reference->text.starts_with("{{") && reference->text.ends_with("}}"));
    const std::optional<std::string> value = resolved(reference->text, scope);
    if (!value) expected.reset();
    if (value && expected) expected->append(text.substr(done, reference->offset - done)).append(*value);
    done = reference->end();
  }
  if (expected) expected->append(text.substr(done));
  INVARIANT(resolved(text, scope) == expected);
}

}  // namespace
}  // namespace rowcall::model

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rowcall::model;
  const std::string_view input(reinterpret_cast<const char*>(bytes), size);
  const std::string_view text = input.substr(0, input.find('\n'));
  const Task task{.key = "each", .action = NotebookTask{.path = "/Workspace/each"}};
  const Job job{.id = 11, .name = "nightly", .tasks = {task}};
  const RunFacts run{.start_time = 1'790'049'600'000,
                     .parameters = {{"market", "NL"}},
                     .trigger_details = {{"backfill", "0"},
                                         {"file_arrival.location", "/Volumes/a/b/c"},
                                         {"table_update.updated_tables", R"(["a.b.c"])"},
                                         {"table_update.commit_timestamp", "1"},
                                         {"table_update.a.b.c.version", "2"},
                                         {"table_update.a.b.c.commit_timestamp", "1"}}};
  const std::string item = first_item(input.substr(text.size()));
  OneItem upstream(item);
  check_resolving(text, {.job = job, .run = run, .upstream = upstream});
  check_resolving(text, {.job = job, .run = run, .upstream = upstream, .task = &task, .input = Input{item, true}});
  fits_trigger(text, run);
  resolve_backfill(text, run.start_time);
  rows_source(text);
  source_tasks(text);
  // Looking for a likely spelling takes far longer than all the rest.
  if (const auto reference = next_reference(text); reference && reference->text == input) closest_reference(*reference);
  return 0;
}
