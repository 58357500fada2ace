#pragma once

#include <map>
#include <string>
#include <string_view>

namespace rowcall::sql {

// One of Java's regular expressions, in the syntax that RE2 and ICU share, with every flag and class spelled out.
struct TranslatedRegex {
  std::string exact;  // It may look around or refer back, which only ICU can.
  // For RE2, unless it is empty. With `has_end_anchor` it holds only for text that does not end with a line end.
  std::string simple;
  bool has_end_anchor = false;
  bool has_word_boundary = false;
  int groups = 0;
  std::map<std::string, int, std::less<>> named_groups;
};

// Throws Error for a pattern that is wrong or unsupported, though the engines find some of those.
TranslatedRegex translate_regex(std::string_view java);

}  // namespace rowcall::sql
