#include "base/passwords.h"

#include <re2/re2.h>

namespace rowcall {
namespace {

// How much of the text belongs to a URL that begins it. Inside quotes that is all up to their end, since a password may
// hold spaces. An escape of JSON's stays whole.
std::size_t url_size(std::string_view text, char opening) {
  std::size_t size = 0;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    if (c == '\n' || c == '"' || (c == '\'' && opening != '"')) break;
    if (c != '\\') continue;
    if (size + 1 == text.size() || std::string_view("nr\"'").find(text[size + 1]) != std::string_view::npos) break;
    ++size;
  }
  if (opening == '"' || opening == '\'') return size;
  // Otherwise a space ends it, unless a separator follows the password.
  static const RE2 spaced(R"((?i)\S*[;&?]password=[^;&\t]*[;&])");
  std::string_view rest = text.substr(0, size);
  RE2::Consume(&rest, spaced);
  return size - rest.size() + std::min(rest.find_first_of(" \t"), rest.size());
}

std::string masked_url(std::string url) {
  static const RE2 login(R"(^([\w:]+://[^:/@;?]*:)[^?;]+@)");
  static const RE2 oracle(R"(^(jdbc:oracle:\w+:[^/@]+/)[^@]+@)");
  static const RE2 in_query(R"((?i)([?&]\w*(?:password|pwd)=)[^&]+)");
  static const RE2 in_brackets(R"((?i)(\(password=)[^)]+)");
  static const RE2 among_properties(R"((?i)([;:]\s*\w*(?:password|pwd)=)(?:\{(?:[^}]|\}\})*\}|[^;]+))");
  for (const RE2* pattern : {&login, &oracle}) RE2::Replace(&url, *pattern, R"(\1[REDACTED]@)");
  for (const RE2* pattern : {&in_query, &in_brackets, &among_properties})
    RE2::GlobalReplace(&url, *pattern, R"(\1[REDACTED])");
  return url;
}

}  // namespace

std::string without_url_passwords(std::string_view text) {
  static const RE2 start(R"(\bjdbc:\w+:|\b(?:postgres(?:ql)?|mysql|mariadb|sqlserver)://)");
  if (text.find("://") == std::string_view::npos && text.find("jdbc:") == std::string_view::npos)
    return std::string(text);
  std::string result;
  std::size_t done = 0;
  for (std::string_view found; start.Match(text, done, text.size(), RE2::UNANCHORED, &found, 1);) {
    const std::size_t at = found.data() - text.data();
    const std::size_t size = url_size(text.substr(at), at > 0 ? text[at - 1] : ' ');
    result.append(text.substr(done, at - done)).append(masked_url(std::string(text.substr(at, size))));
    done = at + size;
  }
  return result.append(text.substr(done));
}

std::string without_passwords(std::string_view code) {
  // As an option, a key, a name in Python, or an option in SQL.
  static const std::string name = "(?:(?:db|database|jdbc|sql|pg|mysql)_?)?password";
  static const std::string key = R"((?im)(option\(\s*["']password["']\s*,\s*|["'])" + name +
                                 R"(["'](?:\s*:|\]?\s*=)\s*|)" + R"((?:^|[\s(,.]))" + name +
                                 R"(\s*=>?\s*|(?:^|[(,]|['"]\s)\s*(?:password|'password')\s+))";
  // What begins with a comma or a bracket is the code between two strings.
  static const RE2 single(key + R"('(?:[^'\\\n,)\]}]|\\.)(?:[^'\\\n]|\\.|'')*('|$))");
  static const RE2 twice(key + R"("(?:[^"\\\n,)\]}]|\\.)(?:[^"\\\n]|\\.)*("|$))");
  static const RE2 word("(?i)password");
  std::string result = without_url_passwords(code);
  if (!RE2::PartialMatch(result, word)) return result;
  RE2::GlobalReplace(&result, single, R"(\1'[REDACTED]\2)");
  RE2::GlobalReplace(&result, twice, R"(\1"[REDACTED]\2)");
  return result;
}

}  // namespace rowcall
