#include "tasks/transcript.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::tasks {
namespace {

// Charged for each item, so that a flood of tiny ones is bounded too.
constexpr std::size_t item_bytes = 64;

// The length of `bytes` without a last character that lacks its end.
std::size_t whole_characters_length(std::string_view bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, bytes.size()); ++back) {
    const std::size_t length = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - back]));
    if (length != 1) return length > back ? bytes.size() - back : bytes.size();
  }
  return bytes.size();
}

}  // namespace

model::Output Transcript::take() {
  const std::scoped_lock lock(mutex_);
  end_cell();
  room_ = limits::output_bytes;
  printed_bytes_ = 0;
  return std::exchange(output_, {});
}

void Transcript::begin_cell(model::CellOutput cell) {
  const std::scoped_lock lock(mutex_);
  end_cell();
  output_.cells.push_back(std::move(cell));
}

void Transcript::print(std::string_view bytes, bool is_stderr) {
  const std::scoped_lock lock(mutex_);
  printed_bytes_ += bytes.size();
  if (room_ == 0) {
    output_.cut = true;
    return;
  }
  std::string& text = unfinished_[is_stderr ? 1 : 0].append(bytes);
  const std::size_t whole = whole_characters_length(text);
  keep(std::string_view(text).substr(0, whole), is_stderr);
  text.erase(0, whole);
}

void Transcript::show(Table table) {
  const std::scoped_lock lock(mutex_);
  std::size_t size = item_bytes;
  for (const Column& column : table.columns) size += item_bytes + column.name.size() + column.type.size();
  for (const std::string& row : table.rows) size += row.size();
  if (room_ == 0 || (table.cut && table.rows.size() < limits::output_table_rows)) output_.cut = true;
  if (room_ == 0) return;
  room_ -= std::min(room_, size);
  cell().shown.emplace_back(std::move(table));
}

void Transcript::show(model::Displayed displayed) {
  const std::scoped_lock lock(mutex_);
  const std::size_t size = item_bytes + displayed.text.size() + displayed.content.size();
  output_.cut = output_.cut || size > room_;
  if (size > room_) return;
  room_ -= size;
  cell().shown.emplace_back(std::move(displayed));
}

void Transcript::adopt(std::vector<model::CellOutput> cells, bool is_cut) {
  const std::scoped_lock lock(mutex_);
  output_.cut = output_.cut || is_cut;
  for (model::CellOutput& other : cells) {
    for (auto& shown : other.shown) {
      if (const auto* printed = std::get_if<model::Printed>(&shown)) {
        keep(printed->text, printed->is_stderr);
      } else if (auto* table = std::get_if<Table>(&shown)) {
        std::size_t size = 0;
        const auto past_room = [&](const std::string& row) { return (size += row.size()) > room_; };
        table->rows.erase(std::ranges::find_if(table->rows, past_room), table->rows.end());
        table->cut = table->cut || size > room_;
        show(std::move(*table));
      } else {
        show(std::get<model::Displayed>(std::move(shown)));
      }
    }
    if (!other.error.empty()) keep(other.error + "\n", true);
  }
}

void Transcript::fail(std::string error) {
  const std::scoped_lock lock(mutex_);
  if (cell().error.empty()) cell().error = std::move(error);
}

void Transcript::end_cell() {
  const std::scoped_lock lock(mutex_);
  keep(std::exchange(unfinished_[0], {}), false);
  keep(std::exchange(unfinished_[1], {}), true);
}

void Transcript::keep(std::string_view bytes, bool is_stderr) {
  if (bytes.empty()) return;
  std::string text = valid_utf8_length(bytes) == bytes.size() ? std::string(bytes) : json_unquote(json_quote(bytes));
  const std::size_t size = text.size();
  if (size > room_) {
    text.resize(whole_characters_length(std::string_view(text).substr(0, room_)));
    output_.cut = true;
  }
  room_ -= std::min(room_, size);
  if (text.empty()) return;
  auto& shown = cell().shown;
  auto* last = shown.empty() ? nullptr : std::get_if<model::Printed>(&shown.back());
  if (last != nullptr && last->is_stderr == is_stderr) {
    last->text += text;
    return;
  }
  room_ -= std::min(room_, item_bytes);
  shown.emplace_back(model::Printed{std::move(text), is_stderr});
}

model::CellOutput& Transcript::cell() {
  return output_.cells.empty() ? output_.cells.emplace_back() : output_.cells.back();
}

}  // namespace rowcall::tasks
