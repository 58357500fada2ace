#include "tasks/arrow_wire.h"

#include <cstdint>
#include <span>

#include <arrow/c/abi.h>
#include <fmt/format.h>

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::tasks {
namespace {

std::size_t item_bits(const ArrowSchema& schema) {
  static const std::map<std::string_view, std::size_t> widths = {
      {"n", 0},  {"+s", 0}, {"b", 1},  {"c", 8},  {"s", 16},  {"i", 32},  {"l", 64},
      {"f", 32}, {"g", 64}, {"u", 32}, {"z", 32}, {"+l", 32}, {"+m", 32}, {"tdD", 32}};
  const std::string_view format = schema.format;
  if (schema.dictionary == nullptr) {
    if (const auto found = widths.find(format); found != widths.end()) return found->second;
    if (format.starts_with("tsu:")) return 64;
    if (format.starts_with("d:") && (split(format, ',').size() == 2 || format.ends_with(",128"))) return 128;
  }
  throw Error("UNSUPPORTED_FEATURE", fmt::format("values of the Arrow format '{}' cannot be sent to Python", format));
}

void append_number(std::string& bytes, std::int64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_buffer(std::string& bytes, const void* buffer, std::size_t size) {
  if (buffer == nullptr) size = 0;
  append_number(bytes, static_cast<std::int64_t>(size));
  bytes.append(-bytes.size() % 16, '\0');
  if (size > 0) bytes.append(static_cast<const char*>(buffer), size);
}

}  // namespace

ArrowEncoder::ArrowEncoder(const ArrowSchema& schema) : format_(schema.format), item_bits_(item_bits(schema)) {
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) children_.emplace_back(*child);
}

std::string ArrowEncoder::layout_json() const {
  std::vector<std::string> children;
  children.reserve(children_.size());
  for (const ArrowEncoder& child : children_) children.push_back(child.layout_json());
  return json_array({json_quote(format_), json_array(children)});
}

std::string ArrowEncoder::encode(const ArrowArray& array) const {
  std::string bytes;
  append(array, bytes);
  return bytes;
}

void ArrowEncoder::append(const ArrowArray& array, std::string& bytes) const {
  const std::size_t items = array.offset + array.length;
  const std::int64_t buffers = format_ == "n" ? 0 : array.n_buffers;
  append_number(bytes, array.length);
  append_number(bytes, array.offset);
  append_number(bytes, buffers);
  // An empty array's buffers need not be readable, not even its first offset.
  const auto buffer = [&](int index) { return array.length == 0 ? nullptr : array.buffers[index]; };
  const bool has_offsets = buffers == 3 || !children_.empty();
  if (buffers > 0) append_buffer(bytes, array.null_count == 0 ? nullptr : buffer(0), (items + 7) / 8);
  if (buffers > 1) append_buffer(bytes, buffer(1), ((items + (has_offsets ? 1 : 0)) * item_bits_ + 7) / 8);
  if (buffers > 2) {
    const auto* offsets = static_cast<const std::int32_t*>(buffer(1));
    append_buffer(bytes, buffer(2), offsets == nullptr ? 0 : offsets[items]);
  }
  for (std::size_t i = 0; i < children_.size(); ++i) children_[i].append(*array.children[i], bytes);
}

}  // namespace rowcall::tasks
