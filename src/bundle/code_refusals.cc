#include "bundle/code_refusals.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "bundle/code_needs.h"
#include "sql/lexer.h"

namespace rowcall::bundle {
namespace {

struct Word {
  std::string text;  // A string has double quotes, and like SQL's words is in lower case.
  std::size_t offset;
};

struct Feature {
  const char* name;
  const char* hint;
  std::vector<std::vector<std::string_view>> uses;  // Each is a run of words.
};

const std::vector<Feature>& python_features() {
  static const std::vector<Feature> features = [] {
    std::vector<Feature> all{
        {"this use of the SparkContext is", "use DataFrames", {{"SparkContext", "("}, {"SparkContext", "."}}}};
    // Other things are called sc too, such as a StandardScaler.
    for (const char* member : {"textFile", "wholeTextFiles", "binaryFiles", "broadcast", "accumulator", "addFile",
                               "addPyFile", "setCheckpointDir", "getConf", "_jsc", "_jvm"}) {
      for (const char* context : {"sc", "sparkContext"}) all[0].uses.push_back({context, ".", member});
    }
    return all;
  }();
  return features;
}

const std::vector<Feature>& sql_features() {
  static const std::vector<Feature> features{
      {"the function cloud_files is", "write STREAM read_files", {{"cloud_files", "("}}}};
  return features;
}

std::vector<Word> python_words(std::string_view text) {
  const auto is_in_name = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_' || each > 127; };
  std::vector<Word> words;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const char first = text[at];
    const bool starts_line = at == 0 || text[at - 1] == '\n';
    if (first == '#' || (starts_line && (first == '!' || first == '%'))) {
      end = text.find('\n', at);
    } else if (first == '"' || first == '\'') {
      end = python_string_end(text, at);
      const std::string_view content = text.substr(at + 1, std::min<std::size_t>(std::max(end - at, 2UL) - 2, 20));
      words.push_back({fmt::format("\"{}\"", to_lower(content.substr(0, valid_utf8_length(content)))), at});
    } else {
      end = std::max<std::size_t>(std::ranges::find_if_not(text.substr(at), is_in_name) - text.begin(), at + 1);
      if (std::isspace(static_cast<unsigned char>(first)) == 0 && first != '\\')
        words.push_back({std::string(text.substr(at, end - at)), at});
    }
  }
  return words;
}

std::vector<Word> sql_words(std::string_view text) {
  std::vector<Word> words;
  sql::Lexer lexer(text);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next())
    words.push_back({to_lower(token.text), token.offset});
  return words;
}

std::vector<Problem> find(const std::vector<Feature>& features, const std::vector<Word>& words, const model::Code& code,
                          std::string_view where) {
  std::vector<Problem> problems;
  for (const Feature& feature : features) {
    auto first = words.end();
    for (const auto& use : feature.uses) {
      const auto found =
          std::ranges::search(words, use, {}, [](const Word& word) { return std::string_view(word.text); });
      first = std::min(first, found.begin());
    }
    if (first == words.end()) continue;
    // No column, since the file may have a MAGIC prefix before the code.
    const Place place = sql::advance(code.origin, std::string_view(code.text).substr(0, first->offset));
    problems.push_back({"UNSUPPORTED_FEATURE",
                        fmt::format("{} not supported{}", feature.name, where),
                        {place.file, place.line},
                        feature.hint,
                        {},
                        Severity::warning});
  }
  return problems;
}

}  // namespace

std::vector<Problem> refusals_in_cell(const model::Cell& cell) {
  const std::string where = fmt::format(" (cell {})", cell.number);
  if (cell.language == "python") return find(python_features(), python_words(cell.code.text), cell.code, where);
  if (cell.language == "sql") return find(sql_features(), sql_words(cell.code.text), cell.code, where);
  if (cell.language == "run" || model::is_passive(cell) || model::needs_python(cell)) return {};
  Problem problem = model::unsupported_language(cell);
  problem.severity = Severity::warning;
  return {problem};
}

std::vector<Problem> refusals_in_script(const model::Code& script) {
  return find(python_features(), python_words(script.text), script, "");
}

}  // namespace rowcall::bundle
