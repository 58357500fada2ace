// libFuzzer's target. An input's first four bytes choose the options and where it is cut, and the rest is a file.

#include <algorithm>
#include <array>
#include <cstdint>

#include <sys/socket.h>

#include "sql/functions/text_values.h"
#include "warehouse/files/csv_file.h"

namespace rowcall::warehouse {
namespace {

using Choices = std::array<std::uint8_t, 4>;

FileOptions options_of(const Choices& choices) {
  constexpr std::array separators = {",", ";", "\t", " ", "||", "\"", "\\", "\xC2\xA7"};
  constexpr std::array encodings = {"UTF-8", "UTF-16", "windows-1252", "Shift_JIS"};
  const auto has = [&](int byte, int bit) { return (choices[byte] >> bit & 1) != 0; };
  FileOptions options{.expects_broken_lines = has(0, 0),
                      .encoding = encodings[choices[1] >> 3 & 3],
                      .has_header = has(0, 1),
                      .skipped_rows = choices[2] & 1,
                      .comment = has(1, 5) ? std::optional('#') : std::nullopt,
                      .null_text = has(1, 6) ? "NA" : "",
                      .times = {.zone = &TimeZone::named("America/New_York")}};
  options.dialect = {.separator = separators[choices[1] & 7],
                     .quote = has(0, 2) ? std::nullopt : std::optional('"'),
                     .escape = has(0, 3)   ? '"'
                               : has(0, 4) ? '\0'
                                           : '\\',
                     .multi_line = has(0, 5),
                     .trims_start = has(0, 6),
                     .trims_end = has(0, 7),
                     .takes_stray_quotes = options.expects_broken_lines};
  return options;
}

// Each read of such a socket gives one block, so a small file has the seams of a large one.
TextFile in_blocks(std::string_view bytes, std::size_t first, std::size_t second, const FileOptions& options) {
  std::array<int, 2> ends{};
  INVARIANT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) == 0);
  const Descriptor writer(ends[1]);
  for (const std::size_t size : {first, second, bytes.size()}) {
    const std::string_view block = bytes.substr(0, size);
    INVARIANT(write_all(writer.get(), block));
    bytes.remove_prefix(block.size());
  }
  return {Descriptor(ends[0]), false, options.encoding};
}

struct Reading {
  std::vector<std::string> names;
  std::vector<std::pair<std::int64_t, std::vector<std::optional<std::string>>>> rows;  // With their lines.
  std::string failure;

  void add_rows(TextFile& text, const FileOptions& options) {
    for (CsvFile file(text, options, names.size()); file.next();) {
      auto& values = rows.emplace_back(file.line(), 0).second;
      for (std::size_t i = 0; i < file.fields.size(); ++i)
        values.push_back(file.is_null(i) ? std::nullopt : std::optional(file.fields[i].text));
    }
  }

  bool operator==(const Reading&) const = default;
};

Reading read(TextFile text, const FileOptions& options, bool in_parts) {
  Reading reading;
  try {
    reading.names = CsvFile::read_header(text, options);
    if (!in_parts) reading.add_rows(text, options);
    while (std::optional<TextFile> part = in_parts ? text.take_part() : std::nullopt) reading.add_rows(*part, options);
  } catch (const Error& error) {
    INVARIANT(error.problem().code.starts_with("MALFORMED_"));
    reading.failure = error.problem().message;
  }
  return reading;
}

void check_types(const Reading& reading, const FileOptions& options) {
  std::vector<sql::Type> types(reading.names.size());
  const auto for_each_value = [&](const auto& visit) {
    for (const auto& [line, values] : reading.rows) {
      for (std::size_t i = 0; i < std::min(values.size(), types.size()); ++i) {
        if (const auto& value = values[i]; value && !types[i].is(sql::Kind::string)) visit(types[i], *value);
      }
    }
  };
  for_each_value([&](sql::Type& type, const std::string& text) { widen_type(type, text, options.times); });
  for_each_value([&](const sql::Type& type, const std::string& text) { value_of(text, type, options.times); });
}

}  // namespace
}  // namespace rowcall::warehouse

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rowcall::warehouse;
  Choices choices{};
  if (size < choices.size()) return 0;
  std::copy_n(bytes, choices.size(), choices.begin());
  const std::string_view file(reinterpret_cast<const char*>(bytes) + choices.size(), size - choices.size());
  const FileOptions options = options_of(choices);
  const Reading whole = read(in_blocks(file, 0, 0, options), options, false);
  const Reading cut = read(in_blocks(file, choices[3], choices[2] >> 1, options), options, !options.dialect.multi_line);
  INVARIANT(cut == whole);
  check_types(whole, options);
  return 0;
}
