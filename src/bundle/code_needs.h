#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/notebook.h"

// The parameters that code asks for, as far as its tokens show.
namespace rowcall::bundle {

struct Need {
  std::string name;
  Place place;
  bool is_marker = false;  // :name in SQL, rather than a widget that Python reads.
};

struct CodeNeeds {
  std::vector<Need> needs;         // The first use of each name.
  std::set<std::string> declared;  // Widgets with a default.
  TextMap defaults;                // Those that are plain text.
  bool declares_others = false;    // By %run, or under computed names.
};

// Just past the Python string that opens at `start`.
std::size_t python_string_end(std::string_view text, std::size_t start);

// For checking each piece of code once. Inline queries on one line of JSON can have the same origin.
inline std::string identity_of(const model::Code& code) {
  return to_string(code.origin) + std::to_string(stable_hash(code.text));
}

CodeNeeds needs_of_sql(const model::Code& code);
CodeNeeds needs_of_notebook(const std::vector<model::Cell>& cells);

}  // namespace rowcall::bundle
