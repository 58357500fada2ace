#include "cli/command_table.h"
#include "cli/commands.h"
#include "cli/text_table.h"
#include "tasks/attached_python.h"

namespace rowcall::cli {
namespace {

class TextConsole : public Console {
 public:
  TextConsole() : Console({}) {}

  std::string text;

 private:
  bool write(Stream /*stream*/, std::string_view more) override {
    text += more;
    return true;
  }
  std::optional<TypedLine> read_line(std::string_view /*prompt*/, Patience /*patience*/) override { return {}; }
};

Json presented(const Table& table) {
  TextConsole console;
  print_table(console, table);
  console.flush();
  Json rows = Json::array({Json::array()});
  for (const Column& column : table.columns) rows.front().push_back(column.name);
  for (const std::string& row : table.rows) rows.push_back(cells_of(row));
  return {{"type", "table"}, {"text", console.text}, {"content", std::move(rows)}};
}

Json presented(const model::Printed& printed) {
  return {{"type", printed.is_stderr ? "stderr" : "stdout"}, {"text", printed.text}, {"content", ""}};
}

Json presented(const model::Displayed& displayed) {
  return {{"type", displayed.type}, {"text", displayed.text + "\n"}, {"content", displayed.content}};
}

// python/rowcall_worker/attached/output.py reads it.
Json present(const tasks::Outcome& outcome) {
  Json items = Json::array();
  const auto note = [&](const std::string& text) { items.push_back(presented(model::Printed{text + "\n", true})); };
  for (const model::CellOutput& cell : outcome.output.cells) {
    for (const model::Shown& shown : cell.shown)
      items.push_back(std::visit([](const auto& each) { return presented(each); }, shown));
    if (!cell.error.empty()) note(cell.error);
  }
  if (outcome.output.cut) note("warning: the rest of this output is over the limit, and was left out");
  for (const std::string& warning : outcome.warnings) note("warning: " + warning);
  return items;
}

}  // namespace

// To its owner this is a prompt, each of whose lines says that Python has sent a request. A request stays in Python's
// socket until an owner reads it, so just one answers it.
int attach_python(const Context& context) {
  const PythonLink* link = context.invocation.python_link.get();
  if (link == nullptr) throw wrong_usage("attach was given no socket");
  service::Service& service = *context.service;
  tasks::Attempt attempt =
      tasks::attached_attempt(std::make_shared<tasks::Caller>(context.invocation.folder, context.invocation.environment,
                                                              context.run_request().python),
                              {service::project_of(context.invocation.folder)});
  attempt.actor = service.actor();
  std::optional<std::string> packed;
  {
    tasks::AttachedPython python(
        {link->socket.get(), link->bell.get(), std::move(attempt), service.runners().facilities(),
         service.runners().secrets(), [&]() -> warehouse::Warehouse& { return service.warehouse(); }, present},
        context.invocation.handed_over);
    using enum Console::Patience;
    while (const auto line = context.console.ask("", python.can_move() ? gives_way : stays)) {
      if (line->is_dismissal) packed = python.pack();
      if (packed || !python.answer_next()) break;
    }
  }
  if (packed) context.console.hand_over(*packed);
  return exit_success;
}

}  // namespace rowcall::cli
