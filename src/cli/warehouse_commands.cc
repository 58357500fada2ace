#include <future>

#include <fmt/format.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/warehouses/cluster_tables.h"

namespace rowcall::cli {
namespace {

struct Entry {
  std::string name;
  service::Cluster cluster;
  service::ClusterState state;

  std::string version() const {
    if (!cluster) return "Rowcall " ROWCALL_VERSION;
    return state.version.empty() ? "" : "Spark " + state.version;
  }
  const char* state_name() const { return state.problem ? "UNAVAILABLE" : "RUNNING"; }
};

// The named one, or all. They are asked at the same time, since one that is away takes a while to say so.
std::vector<Entry> ask(const Context& context, const std::string& statement) {
  const bundle::WarehouseSettings settings = service::warehouses_at(context.home, context.invocation.folder);
  const std::string& name = context.options.name;
  std::vector<Entry> entries{{name.empty() ? std::string(model::embedded_warehouse) : name}};
  entries[0].cluster = settings.named(entries[0].name);
  for (const auto& [known, cluster] : settings.clusters) {
    if (name.empty()) entries.push_back({known, cluster});
  }
  std::vector<std::future<void>> answers;
  answers.reserve(entries.size());
  for (Entry& entry : entries) {
    answers.push_back(std::async(std::launch::async, [&, stop = context.console.interruption()] {
      entry.state = context.service->warehouses().probe(entry.cluster, stop, statement);
    }));
  }
  for (std::future<void>& answer : answers) answer.get();
  return entries;
}

Json entry_json(const Entry& entry) {
  const std::optional<Problem>& problem = entry.state.problem;
  return {{"name", entry.name},
          {"address", entry.cluster ? Json(entry.cluster->address()) : Json()},
          {"state", entry.state_name()},
          {"version", entry.version().empty() ? Json() : Json(entry.version())},
          {"error", problem ? Json{{"code", problem->code}, {"message", problem->message}} : Json()}};
}

// Gives whether all are well.
bool print(const Context& context, const std::vector<Entry>& entries) {
  Console& console = context.console;
  if (context.options.json) {
    Json list = Json::array();
    for (const Entry& entry : entries) list.push_back(entry_json(entry));
    console.out(to_text(list) + "\n");
  } else {
    TextTable table(console, {{"name"}, {"address"}, {"state"}, {"version"}});
    for (const Entry& entry : entries)
      table.add({entry.name, entry.cluster ? entry.cluster->address() : "", entry.state_name(), entry.version()});
    table.finish();
  }
  bool are_well = true;
  for (const Entry& entry : entries) {
    if (entry.state.problem) console.report(*entry.state.problem);
    are_well = are_well && !entry.state.problem;
  }
  return are_well;
}

}  // namespace

int list_warehouses(const Context& context) {
  print(context, ask(context, ""));
  return exit_success;
}

int check_warehouses(const Context& context) {
  return print(context, ask(context, "SHOW SCHEMAS")) ? exit_success : exit_failure;
}

int load_samples(const Context& context) {
  const Options& options = context.options;
  const service::Cluster cluster =
      service::warehouses_at(context.home, context.invocation.folder).named(options.warehouse);
  if (!cluster) throw UsageError("INVALID_USAGE", "the embedded warehouse always has the sample tables");
  Json loaded = Json::array();
  const auto report = [&](const std::string& table, std::optional<std::int64_t> rows) {
    loaded.push_back({{"table", table}, {"rows", rows ? Json(*rows) : Json()}});
    if (options.json) return;
    context.console.out(
        fmt::format("{}: {}\n", table, rows ? counted(*rows, "row") : "is there already, and was left"));
    context.console.flush();
  };
  service::load_samples(context.service->warehouses(), cluster, {options.only, options.replace, report},
                        context.console.interruption());
  if (options.json) context.console.out(to_text(loaded) + "\n");
  return exit_success;
}

}  // namespace rowcall::cli
