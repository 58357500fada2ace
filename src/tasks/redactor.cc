#include "tasks/redactor.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_text.h"
#include "base/passwords.h"
#include "base/secrecy.h"

namespace rowcall::tasks {
namespace {

constexpr std::string_view mask = "[REDACTED]";
// Messages and tables shorten values. A start or an end this long is masked next to the cut, and one of the second
// length anywhere.
constexpr std::size_t stub_bytes_least = 4;
constexpr std::size_t unmarked_stub_bytes_least = 32;
constexpr std::string_view cut_mark = "...";

// Unlike string_view::find, it takes linear time whatever the text.
std::size_t position_of(std::string_view text, std::string_view wanted, std::size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

std::string json_escaped(std::string_view value, bool to_ascii) {
  const std::string quoted = Json(value).dump(-1, ' ', to_ascii, Json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

// As Python's `repr` writes text or bytes.
std::string python_escaped(std::string_view value, bool as_bytes, bool escapes_quote) {
  std::string text;
  for (const unsigned char byte : value) {
    if (const std::size_t named = std::string_view("\n\r\t\\").find(char(byte)); named != std::string_view::npos) {
      text += {'\\', "nrt\\"[named]};
    } else if (byte < ' ' || byte == 0x7F || (as_bytes && byte > 0x7F)) {
      text += fmt::format("\\x{:02x}", byte);
    } else {
      text += byte == '\'' && escapes_quote ? "\\'" : std::string(1, char(byte));
    }
  }
  return text;
}

std::string url_escaped(std::string_view value, std::string_view kept, bool space_is_plus) {
  std::string text;
  for (const unsigned char byte : value) {
    if (std::isalnum(byte) != 0 || kept.find(char(byte)) != std::string_view::npos) {
      text += char(byte);
    } else {
      text += byte == ' ' && space_is_plus ? "+" : fmt::format("%{:02X}", byte);
    }
  }
  return text;
}

// As Python's `html.escape` writes it, and without the quotes as pandas does.
std::string html_escaped(std::string_view value, bool escapes_quotes) {
  constexpr std::array<std::string_view, 5> entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#x27;"};
  std::string text;
  for (const char byte : value) {
    const std::size_t named = std::string_view(escapes_quotes ? "&<>\"'" : "&<>").find(byte);
    text += named == std::string_view::npos ? std::string_view(&byte, 1) : entities.at(named);
  }
  return text;
}

// The end of the string or number that starts at `begin`.
std::size_t end_of_scalar(std::string_view json, std::size_t begin) {
  if (json[begin] != '"') return std::min(json.find_first_of(",]}", begin), json.size());
  std::size_t end = begin + 1;
  while (json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

void Redactor::add(std::string_view value) {
  if (trim(value).empty()) return;
  forms_.insert(to_base64(value));
  value = trim(value);
  // Output is kept as valid UTF-8, and an error's message as one line.
  const auto as_kept = [](std::string_view bytes) { return json_unquote(json_quote(bytes)); };
  std::string one_line = as_kept(value);
  std::erase(one_line, '\r');
  std::ranges::replace(one_line, '\n', ' ');
  forms_.insert({as_kept(value), one_line, printable(as_kept(value)), url_escaped(value, "-._~", false),
                 url_escaped(value, "-._~", true), url_escaped(value, "-._~/", false)});
  for (const bool variant : {false, true}) {
    forms_.insert({json_escaped(value, variant), json_escaped(json_escaped(value, variant), variant),
                   as_kept(python_escaped(value, false, variant)), python_escaped(value, true, variant),
                   html_escaped(as_kept(value), variant)});
  }
}

std::vector<Redactor::Span> Redactor::find(std::string_view text, bool is_cut) const {
  constexpr std::size_t none = std::string_view::npos;
  std::vector<Span> spans;
  const auto is_inside_character = [&](std::size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
  for (const std::string_view form : forms_) {
    const std::string_view head = form.substr(0, stub_bytes_least);
    const std::string_view tail = form.substr(form.size() - head.size());
    const std::size_t first_head = position_of(text, head, 0);
    for (std::size_t at = first_head; at != none && (at = position_of(text, form, at)) != none; at += form.size())
      spans.push_back({at, at + form.size()});

    for (std::size_t at = first_head; at != none;) {
      std::size_t end = std::ranges::mismatch(text.substr(at), form).in1 - text.begin();
      const std::size_t size = end - at;
      // A dot of the mark may have passed for the value's next character.
      const bool is_at_cut = (is_cut && end == text.size()) || text.substr(end - 1, 4).find(cut_mark) != none;
      while (is_inside_character(end)) ++end;
      if (is_at_cut || size >= unmarked_stub_bytes_least) spans.push_back({at, end});
      at = position_of(text, head, size >= unmarked_stub_bytes_least ? end : at + 1);
    }

    for (std::size_t at = 0, done = 0; (at = position_of(text, tail, at)) != none; ++at) {
      const std::size_t end = at + tail.size();
      const std::string_view before = text.substr(done, end - done);
      std::size_t begin =
          end - (std::mismatch(before.rbegin(), before.rend(), form.rbegin(), form.rend()).first - before.rbegin());
      const bool is_long = end - begin >= unmarked_stub_bytes_least;
      if (!is_long && !text.substr(0, begin).ends_with(cut_mark) && !text.substr(0, begin + 1).ends_with(cut_mark))
        continue;
      while (is_inside_character(begin)) --begin;
      spans.push_back({begin, end});
      if (is_long) done = end;
    }
  }
  std::ranges::sort(spans, {}, &Span::begin);
  std::vector<Span> merged;
  for (const Span& span : spans) {
    if (merged.empty() || span.begin > merged.back().end) merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
  }
  return merged;
}

void Redactor::redact_pieces(const std::vector<std::string*>& pieces, bool is_cut) const {
  std::string whole;
  for (const std::string* piece : pieces) whole += *piece;
  const std::vector<Span> spans = find(whole, is_cut);
  if (spans.empty()) return;
  auto span = spans.begin();
  std::size_t done = 0;
  std::size_t piece_end = 0;
  for (std::string* piece : pieces) {
    piece_end += piece->size();
    piece->clear();
    for (; span != spans.end() && span->begin < piece_end; done = (span++)->end)
      piece->append(whole, done, span->begin - done).append(mask);
    if (done < piece_end) piece->append(whole, done, piece_end - done);
    done = std::max(done, piece_end);
  }
}

std::string Redactor::redact(std::string_view text, bool is_cut) const {
  std::string copy(text);
  redact_pieces({&copy}, is_cut);
  return copy;
}

std::size_t Redactor::settled_length(std::string_view text) const {
  const auto line_start = [&](std::size_t at) { return text.substr(0, at).rfind('\n') + 1; };
  std::size_t end = line_start(text.size());
  for (std::size_t before = 0; std::exchange(before, end) != end;) {
    for (const std::string_view form : forms_) {
      for (std::size_t head = form.find('\n') + 1; head != 0; head = form.find('\n', head) + 1) {
        if (text.substr(0, end).ends_with(form.substr(0, head)) &&
            form.substr(head).starts_with(text.substr(end, form.size() - head)))
          end = line_start(end - head);
      }
    }
  }
  return end;
}

std::string Redactor::redact_json(std::string_view json) const {
  if (find(json, false).empty()) return std::string(json);
  std::string result;
  for (std::size_t done = 0; done < json.size();) {
    const std::size_t begin = std::min(json.find_first_of("\"-0123456789", done), json.size());
    result += json.substr(done, begin - done);
    if (begin == json.size()) break;
    done = end_of_scalar(json, begin);
    const std::string_view scalar = json.substr(begin, done - begin);
    const std::string text = json_unquote(scalar);
    const std::string redacted = redact(text);
    result += redacted == text ? scalar : json_quote(redacted);
  }
  return result;
}

void Redactor::redact(Outcome& outcome, bool tables_too) const {
  if (empty()) return;
  std::vector<std::string*> texts;
  std::array<std::vector<std::string*>, 2> streams;
  for (model::CellOutput& cell : outcome.output.cells) {
    texts.insert(texts.end(), {&cell.title, &cell.source, &cell.error});
    for (auto& shown : cell.shown) {
      if (auto* printed = std::get_if<model::Printed>(&shown)) {
        streams.at(printed->is_stderr ? 1 : 0).push_back(&printed->text);
      } else if (auto* displayed = std::get_if<model::Displayed>(&shown)) {
        texts.push_back(&displayed->text);
        if (displayed->type != "image") texts.push_back(&displayed->content);
      } else if (tables_too) {
        auto& table = std::get<Table>(shown);
        for (Column& column : table.columns) texts.push_back(&column.name);
        for (std::string& row : table.rows) row = redact_json(row);
      }
    }
  }
  if (outcome.output.result) texts.push_back(&*outcome.output.result);
  if (auto& error = outcome.error) texts.insert(texts.end(), {&error->message, &error->hint, &error->excerpt});
  for (std::string& warning : outcome.warnings) texts.push_back(&warning);
  for (Written& written : outcome.written) texts.push_back(&written.target);
  for (std::string* text : texts) redact_pieces({text}, false);
  // A process that is killed may be in the middle of a write.
  const bool was_killed = outcome.error && outcome.error->code != "PYTHON_ERROR";
  for (const auto& stream : streams) redact_pieces(stream, outcome.output.cut || was_killed);
}

void conceal_passwords(Outcome& outcome, bool tables_too) {
  const auto conceal = [](std::string& text) { text = without_passwords(text); };
  for (model::CellOutput& cell : outcome.output.cells) {
    conceal(cell.source);
    conceal(cell.error);
    for (auto& shown : cell.shown) {
      if (auto* printed = std::get_if<model::Printed>(&shown)) conceal(printed->text);
      if (auto* displayed = std::get_if<model::Displayed>(&shown)) conceal(displayed->text);
      if (auto* table = std::get_if<Table>(&shown); table != nullptr && tables_too)
        std::ranges::transform(table->rows, table->rows.begin(), without_url_passwords);
    }
  }
  if (auto& error = outcome.error) {
    for (std::string* text : {&error->message, &error->hint, &error->excerpt}) conceal(*text);
  }
  std::ranges::for_each(outcome.warnings, conceal);
}

}  // namespace rowcall::tasks
