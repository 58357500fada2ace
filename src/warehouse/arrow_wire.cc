#include "warehouse/arrow_wire.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>

#include <fmt/format.h>
#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>

namespace rowcall::warehouse {
namespace {

using sql::Kind;

// Calls one of nanoarrow's functions that explain their failures.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
  ArrowError error{};
  const ArrowErrorCode code = function(arguments..., &error);
  if (code == ENOMEM) throw std::bad_alloc();
  if (code != NANOARROW_OK) throw Error("INTERNAL_ERROR", fmt::format("rows are not valid Arrow: {}", error.message));
}

// For those that can only run out of memory.
void allocate(ArrowErrorCode code) {
  if (code != NANOARROW_OK) throw std::bad_alloc();
}

void require(bool holds) {
  if (!holds) throw Error("INTERNAL_ERROR", "Python sent rows that do not fit their type");
}

std::string_view bytes_of(const ArrowBuffer& buffer) {
  return {reinterpret_cast<const char*>(buffer.data), static_cast<std::size_t>(buffer.size_bytes)};
}

ArrowBufferView view_of(std::string_view bytes) { return {{std::to_address(bytes.begin())}, std::ssize(bytes)}; }

// For the types that have neither children nor offsets.
std::int64_t item_bits(const sql::Type& type) {
  static const std::map<Kind, std::int64_t> widths = {
      {Kind::boolean, 1},  {Kind::int8, 8},        {Kind::int16, 16},   {Kind::int32, 32},
      {Kind::date, 32},    {Kind::year_month, 32}, {Kind::float32, 32}, {Kind::calendar_interval, 128},
      {Kind::decimal, 128}};
  const auto found = widths.find(type.kind());
  return found == widths.end() ? 64 : found->second;
}

// Whether the array has the layout in which its readers expect the type.
bool fits(const ArrowArrayView& array, const sql::Type& type) {
  // nanoarrow's validation takes a size of -1 on trust, and multiplies a length without a check.
  const auto is_negative = [](const ArrowBufferView& buffer) { return buffer.size_bytes < 0; };
  if (array.length > std::numeric_limits<std::int32_t>::max() || std::ranges::any_of(array.buffer_views, is_negative))
    return false;
  const ArrowType held = array.storage_type;
  switch (type.kind()) {
    case Kind::null:
      return held == NANOARROW_TYPE_NA || held == NANOARROW_TYPE_BOOL;  // DuckDB holds VOID as a Boolean.
    case Kind::string:
    case Kind::binary:
    case Kind::variant:
      return held == NANOARROW_TYPE_STRING || held == NANOARROW_TYPE_BINARY;
    case Kind::array:
      return held == NANOARROW_TYPE_LIST && fits(*array.children[0], type.child(0));
    case Kind::map:
      return (held == NANOARROW_TYPE_MAP || held == NANOARROW_TYPE_LIST) &&
             fits(*array.children[0], sql::Type::nested(Kind::structure, type.fields()));
    case Kind::structure:
      return held == NANOARROW_TYPE_STRUCT &&
             std::ranges::equal(
                 std::span(array.children, array.n_children), type.fields(),
                 [](const ArrowArrayView* child, const sql::Field& field) { return fits(*child, field.type); });
    default:
      return array.layout.buffer_type[1] == NANOARROW_BUFFER_TYPE_DATA &&
             array.layout.element_size_bits[1] == item_bits(type);
  }
}

// Takes the next message's header from the start of `rest`.
void read_header(ArrowIpcDecoder* decoder, std::string_view& rest, ArrowIpcMessageType expected) {
  call(ArrowIpcDecoderVerifyHeader, decoder, view_of(rest));
  require(decoder->message_type == expected);
  call(ArrowIpcDecoderDecodeHeader, decoder, view_of(rest));
  rest.remove_prefix(decoder->header_size_bytes);
}

}  // namespace

struct ArrowEncoder::State {
  nanoarrow::ipc::UniqueEncoder encoder;
  nanoarrow::UniqueArrayView batch;
  nanoarrow::UniqueBuffer schema;
  nanoarrow::UniqueBuffer header;
  nanoarrow::UniqueBuffer body;
  std::size_t last_frame_bytes = 0;
};

ArrowEncoder::ArrowEncoder(const ArrowSchema& schema) : state_(std::make_unique<State>()) {
  call(ArrowArrayViewInitFromSchema, state_->batch.get(), &schema);
  allocate(ArrowIpcEncoderInit(state_->encoder.get()));
  call(ArrowIpcEncoderEncodeSchema, state_->encoder.get(), &schema);
  allocate(ArrowIpcEncoderFinalizeBuffer(state_->encoder.get(), 1, state_->schema.get()));
}

ArrowEncoder::~ArrowEncoder() = default;

std::string_view ArrowEncoder::schema() const { return bytes_of(*state_->schema.get()); }

void ArrowEncoder::append(std::string& stream, const ArrowArray& batch) {
  auto& [encoder, view, schema, header, body, last_frame_bytes] = *state_;
  header->size_bytes = body->size_bytes = 0;
  call(ArrowArrayViewSetArray, view.get(), &batch);
  call(ArrowIpcEncoderEncodeSimpleRecordBatch, encoder.get(), view.get(), body.get());
  allocate(ArrowIpcEncoderFinalizeBuffer(encoder.get(), 1, header.get()));
  stream.append(bytes_of(*header.get())).append(bytes_of(*body.get()));
}

void ArrowEncoder::add(const ArrowArray& batch) {
  if (frame_.empty()) {
    frame_.reserve(state_->last_frame_bytes + state_->body->size_bytes);
    frame_.append(1, ' ').append(schema());
  }
  append(frame_, batch);
}

std::string ArrowEncoder::take(char letter) {
  frame_.at(0) = letter;
  state_->last_frame_bytes = frame_.size();
  return std::exchange(frame_, {});
}

ArrowBatch decode_arrow(std::string bytes, const sql::Type& row) {
  const auto stream = std::make_shared<const std::string>(std::move(bytes));
  std::string_view rest = *stream;
  nanoarrow::ipc::UniqueDecoder decoder;
  allocate(ArrowIpcDecoderInit(decoder.get()));

  read_header(decoder.get(), rest, NANOARROW_IPC_MESSAGE_TYPE_SCHEMA);
  nanoarrow::UniqueSchema schema;
  call(ArrowIpcDecoderDecodeSchema, decoder.get(), schema.get());
  call(ArrowIpcDecoderSetSchema, decoder.get(), schema.get());

  read_header(decoder.get(), rest, NANOARROW_IPC_MESSAGE_TYPE_RECORD_BATCH);
  require(decoder->body_size_bytes == std::ssize(rest));
  constexpr std::int64_t all_columns = -1;
  ArrowArrayView* layout = nullptr;
  call(ArrowIpcDecoderDecodeArrayView, decoder.get(), view_of(rest), all_columns, &layout);
  require(fits(*layout, row));

  // The array points into the stream, and keeps it.
  nanoarrow::UniqueBuffer body;
  nanoarrow::UniqueBuffer shared;
  nanoarrow::BufferInitWrapped(body.get(), stream, view_of(rest).data.as_uint8, std::ssize(rest));
  allocate(ArrowSharedBufferInit(shared.get(), body.get()));
  const auto array = std::make_shared<nanoarrow::UniqueArray>();
  call(ArrowIpcDecoderDecodeArrayFromShared, decoder.get(), shared.get(), all_columns, array->get(),
       NANOARROW_VALIDATION_LEVEL_FULL);
  return {array, array->get()};
}

std::string encode_column(char letter, const ArrowSchema& schema, const ArrowArray& array) {
  // These only borrow the column, so nothing releases them.
  auto* field = const_cast<ArrowSchema*>(&schema);
  auto* column = const_cast<ArrowArray*>(&array);
  const void* no_nulls = nullptr;
  ArrowEncoder encoder({.format = "+s", .n_children = 1, .children = &field, .release = [](ArrowSchema*) {}});
  encoder.add({.length = array.length, .n_buffers = 1, .n_children = 1, .buffers = &no_nulls, .children = &column});
  return encoder.take(letter);
}

ArrowBatch decode_column(std::string bytes, const sql::Type& type) {
  ArrowBatch batch = decode_arrow(std::move(bytes), sql::Type::nested(Kind::structure, {{"", type}}));
  const ArrowArray* column = batch->children[0];
  return {std::move(batch), column};
}

}  // namespace rowcall::warehouse
