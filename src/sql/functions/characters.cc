#include "sql/functions/characters.h"

#include <optional>

#include <utf8proc.h>

#include "base/text.h"

namespace rowcall::sql {
namespace {

template <typename Visit>
void for_each_code(std::string_view rest, Visit visit) {
  while (!rest.empty()) {
    const std::string_view character = take_character(rest);
    utf8proc_int32_t code = 0;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()), std::ssize(character), &code);
    visit(character, code, rest);
  }
}

bool has_case(utf8proc_int32_t code) { return utf8proc_islower(code) != 0 || utf8proc_isupper(code) != 0; }

// Nothing unless the text is all ASCII.
std::optional<std::string> shifted_ascii(std::string_view input, char from, char to) {
  if (std::ranges::any_of(input, [](char c) { return (c & 0x80) != 0; })) return std::nullopt;
  std::string result(input);
  for (char& c : result) c = c >= from && c < from + 26 ? static_cast<char>(c - from + to) : c;
  return result;
}

std::string lower_after(std::string_view input, bool follows_letter) {
  if (auto ascii = shifted_ascii(input, 'A', 'a')) return *std::move(ascii);
  std::string result;
  for_each_code(input, [&](std::string_view character, utf8proc_int32_t code, std::string_view rest) {
    const bool is_final_sigma = character == "Σ" && follows_letter && !has_case(first_code(rest));
    result += is_final_sigma ? "ς" : character == "İ" ? "i\u0307" : to_lower(character);
    follows_letter = has_case(code);
  });
  return result;
}

}  // namespace

int first_code(std::string_view bytes) {
  utf8proc_int32_t first = 0;
  for_each_code(bytes.substr(0, prefix_size(bytes, 1)), [&](auto, utf8proc_int32_t code, auto) { first = code; });
  return first;
}

// Unicode's full mapping: a letter with no capital of its own, such as ß or a ligature, becomes several.
std::string in_upper_case(std::string_view input) {
  if (auto ascii = shifted_ascii(input, 'a', 'A')) return *std::move(ascii);
  std::string result;
  for_each_code(input, [&](std::string_view character, utf8proc_int32_t code, auto) {
    utf8proc_int32_t folded[4] = {code};
    const auto count = code < 0x80 || utf8proc_isupper(code) != 0
                           ? 1
                           : utf8proc_decompose_char(code, folded, 4, UTF8PROC_CASEFOLD, nullptr);
    if (count == 1) result += to_upper(character);
    for (int i = 0; count > 1 && i < count; ++i) {
      utf8proc_uint8_t bytes[4];
      result.append(reinterpret_cast<const char*>(bytes), utf8proc_encode_char(utf8proc_toupper(folded[i]), bytes));
    }
  });
  return result;
}

std::string in_lower_case(std::string_view input) { return lower_after(input, false); }

std::string in_title_case(std::string_view input) {
  std::vector<std::string> words = split(input, ' ');
  for (std::string& word : words) {
    std::string_view rest = word;
    const std::string capital = in_upper_case(take_character(rest));
    std::string_view tail = capital;
    const std::string head(take_character(tail));
    word = head + in_lower_case(tail) + lower_after(rest, has_case(first_code(head)));
  }
  return join(words, " ");
}

}  // namespace rowcall::sql
