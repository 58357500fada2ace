#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/catalog.h"

// A table that a person keeps in a spreadsheet and saves as CSV. Errors have the place of a line in `file`.
namespace rowcall::cli {

struct Sheet {
  struct Line {
    int number;
    std::vector<std::string> cells;
  };

  std::string file;
  Line header;
  std::vector<Line> rows;  // None is blank, and each is as wide as the header.
  std::vector<Line> titles;
};

// What is not given is worked out, where that leaves no doubt.
struct SheetLayout {
  std::optional<std::string> separator;
  std::optional<int> header_line;
};

// Takes text as `clean_text` gives it.
Sheet read_sheet(std::string_view text, const std::string& file, const SheetLayout& layout);

struct TypedRows {
  std::vector<sql::Field> columns;
  std::vector<std::vector<sql::Value>> rows;
};

// With the types of an existing table. Without one, a column is text unless all of its values read back as typed.
TypedRows typed_rows(const Sheet& sheet, const sql::Object* existing);

}  // namespace rowcall::cli
