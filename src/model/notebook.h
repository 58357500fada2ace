#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace rowcall::model {

// In the order in which they are tried for a path that leaves its extension out.
inline constexpr std::array<std::string_view, 5> notebook_extensions{".py", ".sql", ".ipynb", ".scala", ".r"};

struct Cell {
  std::string language;  // python, sql, md, or another magic's name such as pip or run.
  std::string title;
  Code code;           // Without the magic and the MAGIC prefixes. In an .ipynb the origin's file is "FILE:cell N".
  int number = 1;      // Its position in the notebook, where empty cells count too.
  int first_line = 1;  // In the file, of its first line that is not blank. That may be the magic's.
};

// Whether Databricks would take the file for a notebook: an .ipynb, or source with the header line.
bool is_notebook(const Code& file);

// Splits a source-format notebook, an .ipynb or a plain .py or .sql file, told apart by the origin's extension.
// Empty cells are left out. Throws Error, with the place, if it cannot be read.
std::vector<Cell> parse_notebook(const Code& file);
// The notebook's own language: python, sql, scala or r. An .ipynb that declares none goes by its cells; any other
// file goes by its extension, and needs no text.
std::string notebook_language(const Code& file);

// Whether the cell is never run, and whether a Python worker runs it. Besides these there are %sql and %run.
bool is_passive(const Cell& cell);
bool needs_python(const Cell& cell);
// For a cell of any other kind.
Problem unsupported_language(const Cell& cell);

}  // namespace rowcall::model
