#include "warehouse/arrow_wire.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <span>

#include <arrow/c/abi.h>
#include <fmt/format.h>

#include "base/json_text.h"
#include "base/text.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;

constexpr std::size_t alignment = 16;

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

// For the types that have neither children nor offsets.
std::size_t item_bits(const sql::Type& type) {
  static const std::map<Kind, std::size_t> widths = {
      {Kind::boolean, 1},  {Kind::int8, 8},        {Kind::int16, 16},   {Kind::int32, 32},
      {Kind::date, 32},    {Kind::year_month, 32}, {Kind::float32, 32}, {Kind::calendar_interval, 128},
      {Kind::decimal, 128}};
  const auto found = widths.find(type.kind());
  return found == widths.end() ? 64 : found->second;
}

template <typename Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// The frame's first byte is not part of the batch.
void move_buffer(std::string& buffer, std::string& frame) {
  append_number(frame, std::ssize(buffer));
  frame.append((1 - frame.size()) % alignment, '\0').append(buffer);
  buffer.clear();
}

// Bits that nothing has cleared are set, which is also what a missing `source` stands for.
void append_bits(std::string& bits, std::int64_t length, const void* source, std::int64_t first, std::int64_t count) {
  bits.resize((length + count + 7) / 8, '\xff');
  const auto* bytes = static_cast<const unsigned char*>(source);
  if (bytes == nullptr) return;
  const std::int64_t whole = length % 8 == 0 && first % 8 == 0 ? count / 8 : 0;
  std::memcpy(bits.data() + length / 8, bytes + first / 8, whole);
  for (std::int64_t i = whole * 8; i < count; ++i) {
    char& byte = bits[(length + i) / 8];
    if ((bytes[(first + i) / 8] >> (first + i) % 8 & 1) == 0) byte = static_cast<char>(byte & ~(1 << (length + i) % 8));
  }
}

// The bytes of a batch, and Arrow's structures that point into them.
class Decoded {
 public:
  explicit Decoded(std::string bytes) : bytes_(std::move(bytes)) {}

  ArrowArray* read(const sql::Type& type) {
    Node& node = nodes_.emplace_back();
    const std::size_t length = number();
    const bool is_text = type.is(Kind::string) || type.is(Kind::binary) || type.is(Kind::variant);
    const std::size_t count = type.is(Kind::null) ? 0 : type.is(Kind::structure) ? 1 : is_text ? 3 : 2;
    require(length <= std::numeric_limits<std::int32_t>::max() && number() == count);
    std::array<std::string_view, 3> buffers;
    for (std::size_t i = 0; i < count; ++i) {
      buffers.at(i) = buffer();
      node.buffers.at(i) = i == 0 && buffers[0].empty() ? nullptr : buffers.at(i).data();
    }
    require(buffers[0].empty() || buffers[0].size() * 8 >= length);
    if (type.is(Kind::structure)) {
      for (const sql::Field& field : type.fields())
        require(std::cmp_greater_equal(node.children.emplace_back(read(field.type))->length, length));
    } else if (type.is_nested()) {
      const sql::Type item = type.is(Kind::map) ? sql::Type::nested(Kind::structure, type.fields()) : type.child(0);
      check_offsets(buffers[1], length, node.children.emplace_back(read(item))->length);
    } else if (is_text) {
      check_offsets(buffers[1], length, std::ssize(buffers[2]));
    } else {
      require(count == 0 || buffers[1].size() * 8 >= length * item_bits(type));
    }
    node.array = {.length = static_cast<std::int64_t>(length),
                  .null_count = count > 0 && buffers[0].empty() ? 0 : -1,
                  .n_buffers = static_cast<std::int64_t>(count),
                  .n_children = std::ssize(node.children),
                  .buffers = node.buffers.data(),
                  .children = node.children.data()};
    return &node.array;
  }

 private:
  struct Node {
    ArrowArray array{};
    std::array<const void*, 3> buffers{};
    std::vector<ArrowArray*> children;
  };

  static void require(bool holds) {
    if (!holds) throw Error("INTERNAL_ERROR", "Python sent rows that do not fit their type");
  }

  static void check_offsets(std::string_view bytes, std::size_t length, std::int64_t end) {
    if (length == 0) return;
    require(bytes.size() / sizeof(std::int32_t) > length);
    const std::span offsets(reinterpret_cast<const std::int32_t*>(bytes.data()), length + 1);
    require(offsets.front() >= 0 && offsets.back() <= end && std::ranges::is_sorted(offsets));
  }

  std::string_view take(std::size_t size) {
    require(size <= bytes_.size() - position_);
    return std::string_view(bytes_).substr(std::exchange(position_, position_ + size), size);
  }

  std::size_t number() {
    std::size_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view buffer() {
    const std::size_t size = number();
    take(-position_ % alignment);
    return take(size);
  }

  const std::string bytes_;
  std::size_t position_ = 0;
  std::deque<Node> nodes_;
};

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

void ArrowEncoder::add(const ArrowArray& array) { add(array, 0, array.length); }

void ArrowEncoder::add(const ArrowArray& array, std::int64_t first, std::int64_t count) {
  if (count == 0) return;  // An empty array's buffers need not be readable, not even its first offset.
  first += array.offset;
  const std::int64_t before = std::exchange(length_, length_ + count);
  if (format_ == "n") return;
  const void* validity = array.null_count == 0 ? nullptr : array.buffers[0];
  if (validity != nullptr || !validity_.empty()) append_bits(validity_, before, validity, first, count);
  if (format_ == "+s") {
    for (std::size_t i = 0; i < children_.size(); ++i) children_[i].add(*array.children[i], first, count);
  } else if (item_bits_ == 1) {
    append_bits(items_, before, array.buffers[1], first, count);
  } else if (array.n_buffers == 2 && children_.empty()) {
    items_.append(static_cast<const char*>(array.buffers[1]) + first * item_bits_ / 8, count * item_bits_ / 8);
  } else {
    const std::span offsets(static_cast<const std::int32_t*>(array.buffers[1]) + first, count + 1);
    const std::int64_t start = children_.empty() ? std::ssize(text_) : children_[0].length_;
    const std::int64_t size = offsets.back() - offsets.front();
    if (start + size > std::numeric_limits<std::int32_t>::max())
      throw Error("LIMIT_EXCEEDED", "one batch of a column is over the limit of 2 GiB");
    items_.resize((length_ + 1) * sizeof(std::int32_t));
    std::ranges::transform(
        offsets, reinterpret_cast<std::int32_t*>(items_.data()) + before,
        [shift = static_cast<std::int32_t>(start - offsets.front())](auto at) { return at + shift; });
    if (!children_.empty()) return children_[0].add(*array.children[0], offsets.front(), size);
    if (size > 0) text_.append(static_cast<const char*>(array.buffers[2]) + offsets.front(), size);
  }
}

std::size_t ArrowEncoder::bytes() const {
  constexpr std::size_t numbers_and_padding = 96;
  std::size_t total = numbers_and_padding + validity_.size() + items_.size() + text_.size();
  for (const ArrowEncoder& child : children_) total += child.bytes();
  return total;
}

std::string ArrowEncoder::take(char letter) {
  std::string frame(1, letter);
  frame.reserve(bytes());
  move_to(frame);
  return frame;
}

void ArrowEncoder::move_to(std::string& frame) {
  const std::int64_t buffers = format_ == "n" ? 0 : format_ == "+s" ? 1 : format_ == "u" || format_ == "z" ? 3 : 2;
  append_number(frame, std::exchange(length_, 0));
  append_number(frame, buffers);
  if (buffers > 0) move_buffer(validity_, frame);
  if (buffers > 1) move_buffer(items_, frame);
  if (buffers > 2) move_buffer(text_, frame);
  for (ArrowEncoder& child : children_) child.move_to(frame);
}

ArrowBatch decode_arrow(std::string bytes, const sql::Type& type) {
  const auto decoded = std::make_shared<Decoded>(std::move(bytes));
  return {decoded, decoded->read(type)};
}

}  // namespace rowcall::warehouse
