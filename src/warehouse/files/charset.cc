#include "warehouse/files/charset.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include "base/error.h"
#include "base/text.h"

namespace rowcall::warehouse {
namespace {

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;
// What ICU gives, and what Java gives for the same bytes.
using Corrections = std::vector<std::pair<std::string_view, std::string_view>>;

constexpr std::size_t pivot_size = 1024;

// Only names from ICU's own list are opened, since it would take any other for a file's.
const char* listed_name(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  if (const char* as_in_java = ucnv_getCanonicalName(name.c_str(), "JAVA", &status)) return as_in_java;
  status = U_ZERO_ERROR;
  if (const char* listed = ucnv_getAlias(name.c_str(), 0, &status)) return listed;
  return name.starts_with("x-") ? ucnv_getAlias(name.substr(2).c_str(), 0, &status) : nullptr;
}

Converter converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const char* listed = listed_name(name);
  Converter opened(listed != nullptr ? ucnv_open(listed, &status) : nullptr, ucnv_close);
  if (!opened) {
    throw Error("INVALID_PARAMETER_VALUE.CHARSET",
                fmt::format("There is no encoding '{}'.", printable(first_characters(name, 60))), {},
                "Common ones are UTF-8, UTF-16, windows-1252 and windows-31j.");
  }
  ucnv_setToUCallBack(opened.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  return opened;
}

char16_t character_of(UConverter* from, char byte) {
  std::array<UChar, 4> result{};
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUChars(from, result.data(), result.size(), &byte, 1, &status);
  ucnv_reset(from);
  return result[0];
}

Corrections corrections_for(const std::string& name, UConverter* from) {
  Corrections all;
  // IBM's tables for the PC rotate three control characters, and those for EBCDIC end a line with NEL.
  if (character_of(from, '\x1A') == u'\x1C') all = {{"\x1C", "\x1A"}, {"\x7F", "\x1C"}, {"\x1A", "\x7F"}};
  if (character_of(from, '\x15') == u'\x85') all = {{"\u0085", "\n"}};
  // ICU reads these as Windows does.
  const auto is_named = [&](const char* each) { return ucnv_compareNames(each, name.c_str()) == 0; };
  if (std::ranges::any_of(std::array{"Shift_JIS", "SJIS", "x-sjis", "MS_Kanji", "csShiftJIS"}, is_named) ||
      std::string_view(listed_name(name)) == listed_name("EUC-JP")) {
    all.insert(all.end(), {{"\u2015", "\u2014"},
                           {"\uFF5E", "\u301C"},
                           {"\u2225", "\u2016"},
                           {"\uFF0D", "\u2212"},
                           {"\uFFE0", "\u00A2"},
                           {"\uFFE1", "\u00A3"},
                           {"\uFFE2", "\u00AC"}});
  }
  return all;
}

void append_corrected(std::string_view rest, const Corrections& corrections, std::string& text) {
  while (!rest.empty()) {
    const auto found = std::ranges::find_if(
        corrections, [&](const auto& each) { return rest[0] == each.first[0] && rest.starts_with(each.first); });
    found == corrections.end() ? text += rest[0] : text += found->second;
    rest.remove_prefix(found == corrections.end() ? 1 : found->first.size());
  }
}

}  // namespace

struct Charset::State {
  explicit State(const std::string& name) : from(converter(name)), corrections(corrections_for(name, from.get())) {}

  Converter from;
  Converter to = converter("UTF-8");
  Corrections corrections;
  std::array<UChar, pivot_size> pivot{};
  UChar* pivot_start = pivot.data();
  UChar* pivot_end = pivot.data();
};

Charset::Charset(const std::string& name) : state_(std::make_unique<State>(name)) {}
Charset::~Charset() = default;

bool Charset::decode(std::string_view block, std::string& text) {
  State& state = *state_;
  const std::size_t size_before = text.size();
  const char* source = block.empty() ? "" : block.data();
  const char* source_end = source + block.size();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    std::array<char, 128 << 10> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init): converting fills it.
    char* end = piece.data();
    status = U_ZERO_ERROR;
    ucnv_convertEx(state.to.get(), state.from.get(), &end, end + piece.size(), &source, source_end, state.pivot.data(),
                   &state.pivot_start, &state.pivot_end, state.pivot.data() + state.pivot.size(), 0,
                   block.empty() ? 1 : 0, &status);
    text.append(piece.data(), end);
  }
  if (U_FAILURE(status) != 0) {  // ICU still holds the characters before the bad bytes.
    std::array<char, 3 * pivot_size + 1> piece{};
    UErrorCode own_status = U_ZERO_ERROR;
    const auto held = static_cast<std::int32_t>(state.pivot_end - state.pivot_start);
    text.append(piece.data(),
                ucnv_fromUChars(state.to.get(), piece.data(), piece.size(), state.pivot_start, held, &own_status));
  }
  if (!state.corrections.empty()) {
    const std::string added = text.substr(size_before);
    text.resize(size_before);
    append_corrected(added, state.corrections, text);
  }
  return U_SUCCESS(status) != 0;
}

std::string decoded(std::string_view bytes, const std::string& charset, const std::string& file) {
  std::string text;
  if (Charset from(charset); from.decode(bytes, text) && from.decode({}, text)) return text;
  throw Error("INVALID_ENCODING", fmt::format("the file is not {} text", charset),
              {file, static_cast<int>(1 + std::ranges::count(text, '\n'))}, "name the encoding that it was saved with");
}

}  // namespace rowcall::warehouse
