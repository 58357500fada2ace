#include "model/notebook.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "model/source_formats.h"

namespace rowcall::model {
namespace {

std::string extension_of(const Code& file) { return to_lower(fs::path(file.origin.file).extension().string()); }

bool has_header(const Code& file, const SourceFormat& format) { return trim(line_at(file.text, 1)) == format.header(); }

// By the extension, or failing that by the header.
const SourceFormat* format_of(const Code& file) {
  const auto* found = std::ranges::find(source_formats, extension_of(file), &SourceFormat::extension);
  if (found == source_formats.end()) {
    found = std::ranges::find_if(source_formats, [&](const SourceFormat& format) { return has_header(file, format); });
  }
  return found == source_formats.end() ? nullptr : found;
}

// Keeps the first line's indentation, which matters to Python.
void drop_outer_blank_lines(Code& code) {
  const std::size_t first = code.text.find_first_not_of(" \t\n");
  if (first == std::string::npos) return code.text.clear();
  code.text.erase(code.text.find_last_not_of(" \t\n") + 1);
  const std::size_t blank = code.text.rfind('\n', first) + 1;
  code.origin.line += static_cast<int>(std::ranges::count(std::string_view(code.text).substr(0, blank), '\n'));
  code.text.erase(0, blank);
}

// These are lines of a Python cell, not a language. python/rowcall_worker/magics.py runs them.
bool is_line_magic(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{"load_ext", "reload_ext", "autoreload",     "matplotlib",
                                                  "config",   "env",        "restart_python", "cd"};
  return std::ranges::count(names, name) > 0;
}

void apply_magic(Cell& cell) {
  std::string& text = cell.code.text;
  const std::size_t percent = text.find_first_not_of(" \t");
  if (percent == std::string::npos || text[percent] != '%') return;
  const std::size_t begin = std::min(text.find_first_not_of('%', percent), text.size());
  std::size_t end = begin;
  while (end < text.size() && (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_')) ++end;
  const std::string name = to_lower(text.substr(begin, end - begin));
  if (is_line_magic(name)) cell.language = "python";
  if (name.empty() || is_line_magic(name)) return;
  constexpr std::string_view sandbox = "-sandbox";
  if (name == "md" && std::string_view(text).substr(end).starts_with(sandbox)) end += sandbox.size();
  cell.language = name == "py" ? "python" : name == "bash" ? "sh" : name;
  text.erase(0, text.find_first_not_of(" \t", end));
  // A bare magic that cannot run is reported on its own line.
  if (!trim(text).empty()) drop_outer_blank_lines(cell.code);
}

void add_cell(std::vector<Cell>& cells, Cell cell) {
  drop_outer_blank_lines(cell.code);
  if (cell.code.text.empty()) return;
  cell.first_line = cell.code.origin.line;
  if (cell.language != "md") apply_magic(cell);
  cells.push_back(std::move(cell));
}

std::vector<Cell> parse_source(const Code& file, const SourceFormat& format) {
  const std::string separator = format.separator();
  const std::string title = fmt::format("{} DBTITLE ", format.comment);
  const std::string magic = fmt::format("{} MAGIC", format.comment);
  const auto begin_cell = [&](int number, int line) {
    return Cell{std::string(format.language), "", {"", {file.origin.file, line, 1}}, number};
  };

  std::vector<Cell> cells;
  Cell cell = begin_cell(1, 2);
  bool has_content = false;
  int line_number = 0;
  for (std::string_view line : split(file.text, '\n')) {
    if (++line_number == 1) continue;
    if (line.starts_with(separator) && trim(line) == separator) {
      add_cell(cells, std::exchange(cell, begin_cell(cell.number + 1, line_number + 1)));
      has_content = false;
      continue;
    }
    if (!has_content && line.starts_with(title)) {
      cell.title = trim(line.substr(std::min(line.find(','), line.size() - 1) + 1));
      line = {};
    } else if (line.starts_with(magic) && (line.size() == magic.size() || line[magic.size()] == ' ')) {
      line.remove_prefix(std::min(magic.size() + 1, line.size()));
    }
    has_content = has_content || !trim(line).empty();
    cell.code.text.append(line) += '\n';
  }
  add_cell(cells, std::move(cell));
  return cells;
}

using Document = nlohmann::json;

const Document& member(const Document& object, const char* key) {
  static const Document missing;
  const auto found = object.find(key);
  return found == object.end() ? missing : *found;
}

std::string text_or_empty(const Document& value) { return value.is_string() ? value.get<std::string>() : ""; }

Document parse_document(const Code& file) {
  try {
    return Document::parse(file.text);
  } catch (const Document::parse_error& error) {
    const std::string_view read = std::string_view(file.text).substr(0, error.byte - 1);
    const std::string_view message = error.what();
    throw Error("INVALID_NOTEBOOK",
                fmt::format("the notebook is not valid JSON: {}",
                            first_characters(message.substr(message.find(": ") + 2), 200)),
                {file.origin.file, static_cast<int>(1 + std::ranges::count(read, '\n'))});
  } catch (const Document::out_of_range& error) {
    throw Error("INVALID_NOTEBOOK", fmt::format("the notebook is not valid JSON: {}", error.what()),
                {file.origin.file});
  }
}

std::string cell_source(const Document& source, const std::string& name) {
  const bool is_lines = source.is_array() && std::ranges::all_of(source, &Document::is_string);
  if (!is_lines && !source.is_string()) {
    throw Error("INVALID_NOTEBOOK", "the cell's 'source' must be text or a list of lines", {name});
  }
  // A string iterates as its one element.
  std::string text;
  for (const Document& line : source) text += line.get_ref<const std::string&>();
  return clean_text(std::move(text), name);
}

// Empty for a file that Databricks did not write.
std::string declared_language(const Document& document) {
  return to_lower(text_or_empty(member(member(member(document, "metadata"), jupyter_notebook_key), "language")));
}

std::vector<Cell> parse_jupyter(const Code& file, const Document& document) {
  const Document& version = member(document, "nbformat");
  if (!version.is_number() || version < 4 || !member(document, "cells").is_array()) {
    throw Error("INVALID_NOTEBOOK", "an .ipynb file needs 'nbformat' 4 or later and a list of 'cells'",
                {file.origin.file});
  }
  std::string language = declared_language(document);
  if (language.empty()) language = "python";

  std::vector<Cell> cells;
  int number = 0;
  for (const Document& cell : member(document, "cells")) {
    const std::string name = fmt::format("{}:cell {}", file.origin.file, ++number);
    const std::string type = text_or_empty(member(cell, "cell_type"));
    if (type != "code" && type != "markdown" && type != "raw") {
      throw Error("INVALID_NOTEBOOK", "the cell's 'cell_type' must be code, markdown or raw", {name});
    }
    const Document& settings = member(member(cell, "metadata"), jupyter_cell_key);
    add_cell(cells, {type == "code" ? language : "md",
                     text_or_empty(member(settings, "title")),
                     {cell_source(member(cell, "source"), name), {name, 1, 1}},
                     number});
  }
  return cells;
}

const SourceFormat& required_format(const Code& file) {
  if (const SourceFormat* format = format_of(file)) return *format;
  throw Error("INVALID_NOTEBOOK", "a notebook must be a .py, .sql or .ipynb file", {file.origin.file});
}

}  // namespace

bool is_notebook(const Code& file) {
  if (extension_of(file) == ".ipynb") return true;
  const SourceFormat* format = format_of(file);
  return format != nullptr && has_header(file, *format);
}

std::vector<Cell> parse_notebook(const Code& file) {
  if (extension_of(file) == ".ipynb") return parse_jupyter(file, parse_document(file));
  const SourceFormat& format = required_format(file);
  if (has_header(file, format)) return parse_source(file, format);
  if (trim(file.text).empty()) return {};
  return {{std::string(format.language), "", {file.text, {file.origin.file, 1, 1}}}};
}

std::string notebook_language(const Code& file) {
  if (extension_of(file) != ".ipynb") return std::string(required_format(file).language);
  const Document document = parse_document(file);
  const std::vector<Cell> cells = parse_jupyter(file, document);
  std::string declared = declared_language(document);
  if (std::ranges::count(source_formats, std::string_view(declared), &SourceFormat::language) > 0) return declared;
  const auto has = [&](const char* language) { return std::ranges::count(cells, language, &Cell::language) > 0; };
  return has("sql") && !has("python") ? "sql" : "python";
}

bool is_passive(const Cell& cell) { return cell.language == "md" || cell.language == "skip"; }

bool needs_python(const Cell& cell) {
  return cell.language == "python" || cell.language == "pip" || cell.language == "sh" || cell.language == "fs";
}

Problem unsupported_language(const Cell& cell) {
  const bool is_language = cell.language == "scala" || cell.language == "r";
  return {"UNSUPPORTED_FEATURE", fmt::format("%{} is not supported (cell {})", cell.language, cell.number),
          cell.code.origin, is_language ? "Rowcall runs Python and SQL, not Scala or R" : ""};
}

}  // namespace rowcall::model
