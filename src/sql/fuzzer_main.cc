// libFuzzer's target. Any text must be parsed, bound and printed, or else refused with an error.

#include <cstdint>
#include <cstdlib>

#include "base/files.h"
#include "sql/markers.h"
#include "sql/plan/plan.h"
#include "sql/plan/printer.h"
#include "sql/script/runner.h"
#include "sql/syntax/statements.h"

namespace rowcall::sql {
namespace {

class MemoryCatalog : public CatalogReader {
 public:
  MemoryCatalog() {
    save(std::make_shared<Object>(Object{.kind = ObjectKind::catalog, .path = {"workspace"}}));
    save(std::make_shared<Object>(Object{.kind = ObjectKind::schema, .path = {"workspace", "default"}}));
  }

  void save(const ObjectPtr& object) { objects_[object->path] = object; }
  void drop(const Path& path) { objects_.erase(path); }

  ObjectPtr find(const Path& path) const override { return objects_.contains(path) ? objects_.at(path) : nullptr; }
  std::vector<ObjectPtr> descendants(const Path& path) const override {
    std::vector<ObjectPtr> found;
    for (const auto& [other, object] : objects_) {
      if (other.size() > path.size() && std::equal(path.begin(), path.end(), other.begin())) found.push_back(object);
    }
    return found;
  }
  std::string new_storage() override { return "t"; }
  ObjectPtr table_of(Path path, const std::vector<Field>& columns, std::vector<std::vector<Value>> /*rows*/) override {
    Object table{.kind = ObjectKind::table, .path = std::move(path), .provider = std::make_shared<Provider>()};
    for (const Field& column : columns) table.columns.push_back({column.name, column.type});
    return std::make_shared<const Object>(std::move(table));
  }
  const FoundFiles& files(const FileRequest& /*request*/) override {
    throw Error("PATH_NOT_FOUND", "There are no files here.");
  }

 private:
  std::map<Path, ObjectPtr> objects_;
};

// Plans each statement, and runs none. A script's tests and queries give made-up values, so that it takes its branches
// in turn, and it is stopped after a while, since it may never end.
class Translator : public ScriptHost {
 public:
  explicit Translator(MemoryCatalog& catalog) : catalog_(catalog) {}

  void translate(std::string_view text) {
    for (const Statement& statement : parse_script(text, arguments_)) {
      const auto* program = std::get_if<ProgramPtr>(&statement.body);
      program != nullptr ? run_program(**program, session_, *this) : run(statement);
    }
  }

  void run(const Statement& statement) override {
    const Plan plan = planned(statement);
    if (plan.change_session) plan.change_session(session_, made_up_row(plan.columns));
  }

  Variable read(const Statement& query, std::size_t /*most*/) override {
    const std::vector<Field> columns = planned(query).columns;
    return {Type::array(Type::nested(Kind::structure, columns)),
            Value::of_items({Value::of_items(made_up_row(columns))})};
  }

  void atomically(const std::function<void()>& work) override { work(); }
  void throw_if_stopped() override {
    if (++steps_ > 100) throw Error("CANCELED", "The script has run for long enough.");
  }

 private:
  Plan planned(const Statement& statement) {
    Plan plan = plan_statement(statement, catalog_, session_, arguments_);
    const auto name = [](const auto&) { return std::string("k"); };
    const ParameterValues values = plan.parameters->values();
    if (plan.query) print(plan.query, {name, name, values, true});
    for (const NodePtr& step : plan.steps) print(step, {name, name, values, true});
    for (const Path& path : plan.dropped) catalog_.drop(path);
    for (const ObjectPtr& object : plan.saved) catalog_.save(object);
    return plan;
  }

  std::vector<Value> made_up_row(const std::vector<Field>& columns) {
    std::vector<Value> row;
    row.reserve(columns.size());
    for (const Field& column : columns) {
      row.push_back(column.type.is(Kind::boolean)  ? Value::of_integer(++tests_ % 2)
                    : column.type.is(Kind::string) ? Value::of_text("SELECT 1")
                                                   : Value{});
    }
    return row;
  }

  MemoryCatalog& catalog_;
  const Arguments arguments_{{"p", {"1", "STRING"}}, {"?1", {std::nullopt, "INT"}}};
  SessionState session_;
  int steps_ = 0;
  int tests_ = 0;
};

// The tables that the recorded cases read, since those are the seeds.
MemoryCatalog seed_tables() {
  MemoryCatalog catalog;
  Translator(catalog).translate(read_text_file(SEED_TABLES));
  return catalog;
}

}  // namespace
}  // namespace rowcall::sql

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rowcall;
  static const sql::MemoryCatalog tables = sql::seed_tables();
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  sql::find_markers(text, {});
  sql::ends_statement(text);
  sql::MemoryCatalog catalog = tables;
  try {
    sql::Translator(catalog).translate(text);
  } catch (const sql::Fault& fault) {
    if (fault.offset() > size) std::abort();
    sql::locate(fault.problem(), fault.offset(), text, {"", 1, 1});
  } catch (const Error& error) {  // A session places it at its statement.
    if (error.problem().code == "INTERNAL_ERROR") throw;
  }
  return 0;
}
