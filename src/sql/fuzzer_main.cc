// libFuzzer's target. Any text must be parsed, resolved and lowered, or else refused with an error.

#include <cstdint>
#include <cstdlib>

#include "base/files.h"
#include "sql/markers.h"
#include "sql/plan.h"
#include "sql/syntax/statements.h"
#include "sql/terms/lowering.h"

namespace rowcall::sql {
namespace {

class MemoryCatalog : public Catalog {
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
  std::string hold(std::vector<Field> /*columns*/, std::vector<std::vector<Value>> /*rows*/) override { return "t"; }
  ObjectPtr files(const FileRequest& /*request*/, std::vector<std::string>& /*paths*/) override {
    throw Error("PATH_NOT_FOUND", "There are no files here.");
  }

 private:
  std::map<Path, ObjectPtr> objects_;
};

void translate(std::string_view text, MemoryCatalog& catalog) {
  const KernelNamer namer = [](const Term&) { return std::string("k"); };
  for (const Statement& statement : parse_script(text, {{"p", {"1", "STRING"}}, {"?1", {std::nullopt, "INT"}}})) {
    const Plan plan = plan_statement(statement, catalog, {});
    if (plan.query) lower(plan.query, namer);
    for (const TermPtr& step : plan.steps) lower(step, namer);
    for (const Path& path : plan.dropped) catalog.drop(path);
    for (const ObjectPtr& object : plan.saved) catalog.save(object);
  }
}

// The tables that the recorded cases read, since those are the seeds.
MemoryCatalog seed_tables() {
  MemoryCatalog catalog;
  translate(read_text_file(SEED_TABLES), catalog);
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
    sql::translate(text, catalog);
  } catch (const sql::Fault& fault) {
    if (fault.offset() > size) std::abort();
    sql::locate(fault.problem(), fault.offset(), text, {"", 1, 1});
  } catch (const Error& error) {  // A session places it at its statement.
    if (error.problem().code == "INTERNAL_ERROR") throw;
  }
  return 0;
}
