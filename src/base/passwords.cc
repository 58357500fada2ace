#include "base/passwords.h"

#include <re2/re2.h>

namespace rowcall {

std::string without_url_passwords(std::string_view text) {
  static const RE2 login(
      R"((?i)(\b(?:jdbc:\w+|postgres(?:ql)?|mysql|mariadb|sqlserver)://[^\s:/@;?"']*:)[^\s/?"'\\]+@)");
  // Only SQL Server's end at a semicolon, and they may be in braces.
  static const RE2 after_semicolon(R"((?i)(;\s*\w*(?:password|pwd)=)(?:\{(?:[^}"\n]|\}\})*\}|(?:[^;"'\\\s]|\\\\)+))");
  static const RE2 in_query(R"((?i)((?:\?|&|\\u0026)\w*(?:password|pwd)=)(?:[^&"'\\\s]|\\\\)+)");
  static const RE2 oracle(R"((jdbc:oracle:\w+:[^\s/@"']+/)[^\s@"'\\]+@)");
  std::string result(text);
  if (text.find("://") == std::string_view::npos && text.find("jdbc:") == std::string_view::npos) return result;
  RE2::GlobalReplace(&result, oracle, R"(\1[REDACTED]@)");
  RE2::GlobalReplace(&result, login, R"(\1[REDACTED]@)");
  RE2::GlobalReplace(&result, after_semicolon, R"(\1[REDACTED])");
  RE2::GlobalReplace(&result, in_query, R"(\1[REDACTED])");
  return result;
}

std::string without_passwords(std::string_view code) {
  // A lone word before a comma is more likely a column's name.
  static const std::string key =
      R"((?i)(option\(\s*["']password["']\s*,\s*|password["'`]?\]?\s*(?:=>|[:=])\s*|[(,]\s*["'`]?password["'`]?\s+|)"
      R"((?m:^)\s*["'`]?password["'`]?[ \t]+))";
  static const RE2 single(key + R"('(?:[^'\\\n]|\\.|'')+('|(?m:$)))");
  static const RE2 twice(key + R"("(?:[^"\\\n]|\\.)+("|(?m:$)))");
  static const RE2 word("(?i)password");
  std::string result = without_url_passwords(code);
  if (!RE2::PartialMatch(result, word)) return result;
  RE2::GlobalReplace(&result, single, R"(\1'[REDACTED]\2)");
  RE2::GlobalReplace(&result, twice, R"(\1"[REDACTED]\2)");
  return result;
}

}  // namespace rowcall
