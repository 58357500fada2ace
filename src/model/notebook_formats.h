#pragma once

#include <string>
#include <string_view>

#include "model/job.h"

// Writing notebooks. As for reading, a file's format is told by its origin's extension.
namespace rowcall::model {

// The language of cells with no magic: python, sql, scala or r. Only an .ipynb's text is read.
std::string notebook_language(const Code& notebook);
// Of a language's source format, with its dot.
std::string source_extension(std::string_view language);
// The first line of that format, with its line end.
std::string notebook_header(std::string_view extension);

// These keep each cell's language, title and text, and nothing else.
std::string to_source_format(const Code& notebook);
std::string to_jupyter_format(const Code& notebook);

}  // namespace rowcall::model
