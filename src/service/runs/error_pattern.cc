#include "service/runs/error_pattern.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <vector>

#include <re2/re2.h>

#include "base/json_text.h"

namespace rowcall::service {
namespace {

constexpr const char* gap = "…";

bool is_alphanumeric(char each) { return std::isalnum(static_cast<unsigned char>(each)) != 0; }

// Keeps each byte in its place, as Unicode's mappings would not.
std::string ascii_lower(std::string text) {
  for (char& each : text) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return text;
}

class Blanks {
 public:
  explicit Blanks(std::string_view message)
      : message_(message), lower_(ascii_lower(std::string(message))), is_blank_(message.size()) {}

  void add_values(std::string_view json) {
    if (json.starts_with('{')) {
      for (const auto& [name, value] : json_members(json)) add_values(value);
    } else if (json.starts_with('[')) {
      for (const std::string& value : json_elements(json)) add_values(value);
    } else if (json.starts_with('"')) {
      add_text(ascii_lower(json_unquote(json)));
    }
  }

  void add_literals() {
    // The first group is kept, since a status tells causes apart.
    static const RE2 pattern(
        R"(((?:HTTP|[Ss]tatus|[Cc]ode|\w*Error)\W{1,2}[45]\d\d\b|^[\w.]+:))"
        R"(|\B'.*?'\B|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:0x)?[0-9a-f]{10,}\b|\d+)"
        R"(|Did you mean.*)");
    std::array<absl::string_view, 2> found;
    for (std::size_t at = 0; pattern.Match(message_, at, message_.size(), RE2::UNANCHORED, found.data(), 2);) {
      const std::size_t begin = found[0].data() - message_.data();
      const std::size_t quotes = found[0].starts_with('\'') ? 1 : 0;
      at = begin + found[0].size();
      if (found[1].empty()) blank(begin + quotes, at - quotes);
    }
  }

  std::string text() const {
    std::string result;
    for (std::size_t at = 0; at < message_.size(); ++at) {
      if (!is_blank_[at]) result += message_[at];
      if (is_blank_[at] && (at == 0 || !is_blank_[at - 1])) result += gap;
    }
    static const RE2 empty(R"(\B''\B)");
    static const RE2 run("-?…(?:[-.:/_,+ T]{0,2}…)*");
    RE2::GlobalReplace(&result, empty, "'…'");
    RE2::GlobalReplace(&result, run, gap);
    return result;
  }

 private:
  // Only where it is no part of a longer word. Digits and punctuation are not told from the message's own.
  void add_text(const std::string& value) {
    const auto is_letter = [](unsigned char each) { return std::isalpha(each) != 0 || each > 0x7F; };
    if (std::ranges::none_of(value, is_letter)) return;
    for (std::size_t at = 0; at < lower_.size();) {
      const void* found = memmem(lower_.data() + at, lower_.size() - at, value.data(), value.size());
      if (found == nullptr) return;
      const std::size_t begin = static_cast<const char*>(found) - lower_.data();
      at = begin + value.size();
      const auto joins = [&](std::size_t edge) {
        return edge > 0 && edge < lower_.size() && is_alphanumeric(lower_[edge - 1]) && is_alphanumeric(lower_[edge]);
      };
      if (!joins(begin) && !joins(at)) blank(begin, at);
    }
  }

  void blank(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) is_blank_[at] = true;
  }

  std::string_view message_;
  std::string lower_;
  std::vector<bool> is_blank_;
};

}  // namespace

std::string error_pattern(std::string_view message, std::string_view row) {
  Blanks blanks(message);
  blanks.add_values(row);
  blanks.add_literals();
  std::string pattern = blanks.text();
  return pattern == message ? "" : pattern;
}

}  // namespace rowcall::service
