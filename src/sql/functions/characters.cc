#include "sql/functions/characters.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <utf8proc.h>

#include "base/text.h"

namespace rowcall::sql {
namespace {

// Unicode's full mapping: ß becomes SS, and a sigma that ends a word has its own form.
std::string with_case(std::string_view input, bool is_upper) {
  std::string result;
  if (std::ranges::none_of(input, [](char c) { return (c & 0x80) != 0; })) {
    const char from = is_upper ? 'a' : 'A';
    result = input;
    for (char& c : result) c = c >= from && c < from + 26 ? static_cast<char>(c ^ 0x20) : c;
    return result;
  }
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(input);
  return (is_upper ? text.toUpper(icu::Locale::getRoot()) : text.toLower(icu::Locale::getRoot())).toUTF8String(result);
}

}  // namespace

int first_code(std::string_view bytes) {
  utf8proc_int32_t code = 0;
  if (!bytes.empty())
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
  return code;
}

std::string in_upper_case(std::string_view input) { return with_case(input, true); }
std::string in_lower_case(std::string_view input) { return with_case(input, false); }

std::string in_title_case(std::string_view input) {
  std::vector<std::string> words = split(input, ' ');
  for (std::string& word : words) {
    std::string_view rest = word;
    const std::string_view first = take_character(rest);
    const std::string capital = in_upper_case(first);
    std::string_view tail = capital;
    std::string head(take_character(tail));
    head += in_lower_case(tail);
    // The whole word is lowered, since the form of a sigma depends on what comes before it.
    word = in_lower_case(word).replace(0, in_lower_case(first).size(), head);
  }
  return join(words, " ");
}

}  // namespace rowcall::sql
