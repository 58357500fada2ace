#include "tasks/testing/fixture.h"

namespace rowcall::tasks {

Attempt RunnersFixture::attempt(decltype(model::Task::action) action, TextMap named) const {
  auto task = std::make_shared<model::Task>(model::Task{.key = "work", .action = std::move(action)});
  task->place = {"job.yml", 7, 1};
  return {std::move(task), {std::move(named)}, caller};
}

Attempt RunnersFixture::notebook(const std::vector<std::string>& cells, TextMap named) const {
  const std::string text = "# Databricks notebook source\n" + join(cells, "\n# COMMAND ----------\n");
  return attempt(model::NotebookTask{"/notebook", {text, {scratch.path() / "notebook.py", 1, 1}}}, std::move(named));
}

std::string RunnersFixture::printed_by(const std::string& cell) {
  const Outcome outcome = run(notebook({cell}));
  EXPECT_EQ(failure(outcome), "") << outcome.output.cells.back().error;
  return printed(outcome);
}

std::string printed(const Outcome& outcome) {
  std::string text;
  for (const model::CellOutput& cell : outcome.output.cells) {
    for (const auto& shown : cell.shown) {
      if (const auto* each = std::get_if<model::Printed>(&shown)) text += each->text;
    }
  }
  return text;
}

std::string failure(const Outcome& outcome) {
  return outcome.error ? summarize({outcome.error->code, outcome.error->message}) : "";
}

std::vector<std::string> rows(const Outcome& outcome) {
  std::vector<std::string> last;
  for (const model::CellOutput& cell : outcome.output.cells) {
    for (const auto& shown : cell.shown) {
      if (const auto* table = std::get_if<Table>(&shown)) last = table->rows;
    }
  }
  return last;
}

}  // namespace rowcall::tasks
