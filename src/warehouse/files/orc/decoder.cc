#include "warehouse/files/orc/decoder.h"

#include <array>

#include <unistd.h>

#include "base/installation.h"
#include "base/text.h"
#include "sql/plan/literals.h"
#include "sql/source.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "sql/values/decimal.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/formats.h"

namespace rowcall::warehouse {
namespace {

using orc_wire::Word;
using orc_wire::Writer;
using sql::Kind;
using sql::Value;

Error damaged(std::string_view cause) {
  return {"FAILED_READ_FILE.NO_HINT", "It is not ORC, or it is damaged: " +
                                          printable(first_characters(cause.substr(0, valid_utf8_length(cause)), 200)) +
                                          "."};
}

std::string checked_text(std::string_view bytes) {
  if (valid_utf8_length(bytes) < bytes.size()) throw damaged("it holds text that is not UTF-8");
  return std::string(bytes);
}

Value checked_integer(sql::Int128 number, const sql::Type& type) {
  Value value = Value::of_integer(number);
  if (type.is_datetime()) sql::check_finite_time(value, type);
  const sql::Int128 bound = sql::power_of_ten(type.precision());
  if (type.is(Kind::decimal) ? number <= -bound || number >= bound
                             : type.is_integral() && !in_range(number, type.kind()))
    throw damaged("a number is too large for its type");
  return value;
}

}  // namespace

OrcDecoder::OrcDecoder(std::stop_token stop) : stop_(std::move(stop)) {}

void OrcDecoder::start() {
  const fs::path zones = fs::canonical(installed("python3")).parent_path().parent_path() / "share/zoneinfo";
  program_.emplace(std::vector{installed("rowcall_orc").string()}, std::vector{"TZDIR=" + zones.string()}, stop_);
}

Word OrcDecoder::receive() {
  while (true) {
    std::optional<std::string> frame = receive_frame(program_->socket());
    if (stop_.stop_requested()) throw canceled();
    if (!frame) throw damaged("its decoder ended without a word");
    message_ = orc_wire::Reader(*std::move(frame));
    const auto word = message_.take<Word>();
    if (word == Word::failure) throw damaged(message_.take_text());
    if (word == Word::refusal) throw sql::unsupported(0, checked_text(message_.take_text()));
    if (word != Word::need) return word;
    const auto offset = message_.take<std::int64_t>();
    std::string bytes(message_.take<std::uint64_t>(), '\0');
    read_at(file_, offset, bytes);
    send_frame(program_->socket(), Writer(Word::bytes).put_text(bytes).bytes);
  }
}

OrcDecoder::Columns OrcDecoder::open(Descriptor file, std::int64_t size) {
  if (!program_) start();
  file_ = std::move(file);
  send_frame(program_->socket(), Writer(Word::open).put(size).bytes);
  receive();
  Columns columns;
  while (!message_.is_done()) {
    sql::Field& field = columns.fields.emplace_back(sql::Field{checked_text(message_.take_text())});
    const std::string type = checked_text(message_.take_text());
    if (!type.empty()) field.type = sql::parse_schema("c " + type, 0).child(0);
    columns.refused.push_back(checked_text(message_.take_text()));
  }
  return columns;
}

void OrcDecoder::choose(const std::vector<std::size_t>& places) {
  Writer request(Word::read);
  for (const std::uint64_t place : places) request.put(place);
  send_frame(program_->socket(), request.bytes);
}

bool OrcDecoder::next_row() {
  while (message_.is_done()) {
    if (receive() == Word::end) return false;
  }
  message_.take<char>();
  return true;
}

Value OrcDecoder::take(const sql::Type& type) {
  if (message_.take<char>() == 0) return {};
  if (type.is_floating()) return Value::of_real(message_.take<double>());
  if (type.is(Kind::string)) return Value::of_text(checked_text(message_.take_text()));
  if (type.is(Kind::binary)) return Value::of_text(std::string(message_.take_text()));
  if (!type.is_nested()) return checked_integer(message_.take<sql::Int128>(), type);
  const auto take_fields = [&] {
    return Value::of_items(sql::mapped(type.fields(), [&](const sql::Field& field) { return take(field.type); }));
  };
  if (type.is(Kind::structure)) return take_fields();
  std::vector<Value> items;
  for (auto left = message_.take<std::int64_t>(); left > 0; --left)
    items.push_back(type.is(Kind::map) ? take_fields() : take(type.child(0)));
  return type.is(Kind::map) ? make_map(std::move(items), type.child(0)) : Value::of_items(std::move(items));
}

}  // namespace rowcall::warehouse
