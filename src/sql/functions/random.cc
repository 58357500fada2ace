// Random values. Spark's seeded ones depend on how it splits the rows, so seeds are refused.
#include <algorithm>
#include <cmath>
#include <random>

#include "sql/functions/characters.h"
#include "sql/functions/groups.h"

namespace rowcall::sql {
namespace {

std::mt19937_64& generator() {
  thread_local std::mt19937_64 own{std::random_device{}()};
  return own;
}

TermPtr drawn(const Call& call, std::size_t unseeded, Type type) {
  if (call.size() > unseeded) throw unsupported(call.offset, call.name + " with a seed");
  Term term{Term::Form::scalar, std::move(type), call.offset, call.arguments};
  term.kernel = call.function->kernel;
  if (term.kernel == nullptr) term.pieces = {std::string(call.function->native)};
  term.is_volatile = true;
  return finish(std::move(term));
}

template <std::size_t Unseeded, Kind Result>
TermPtr draw(Call& call) {
  return drawn(call, Unseeded, Result);
}

Value uniform(const Inputs& in) {
  const double share = std::uniform_real_distribution()(generator());
  if (in.result.is_floating()) return Value::of_real(in[0].real + (in[1].real - in[0].real) * share);
  const auto span = static_cast<double>(in[1].integer - in[0].integer);
  return Value::of_integer(static_cast<Int128>(static_cast<double>(in[0].integer) + span * share));
}

Value random_word(const Inputs& in) {
  constexpr std::string_view alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (in[0].integer < 0) throw Error("INVALID_PARAMETER_VALUE.LENGTH", "The length of randstr cannot be negative.");
  check_made_size(in[0].int64());
  std::string word(in[0].int64(), ' ');
  for (char& c : word) c = alphabet[generator()() % alphabet.size()];
  return Value::of_text(std::move(word));
}

Value shuffle(const Inputs& in) {
  Value array = in[0];
  std::ranges::shuffle(array.items, generator());
  return array;
}

TermPtr bind_uniform(Call& call) {
  const Type type = unify(call.arguments, call.offset, call.name);
  return drawn(call, 2, type);
}

}  // namespace

Functions random_functions() {
  return {
      {.names = "rand random", .signature = "any?", .native = "random()", .bind = draw<0, Kind::float64>},
      {.names = "uuid", .signature = "any?", .native = "CAST(uuid() AS VARCHAR)", .bind = draw<0, Kind::string>},
      {.names = "randn",
       .signature = "any?",
       .kernel = [](const Inputs&) { return Value::of_real(std::normal_distribution()(generator())); },
       .bind = draw<0, Kind::float64>},
      {.names = "randstr", .signature = "int any?", .kernel = random_word, .bind = draw<1, Kind::string>},
      {.names = "uniform", .signature = "number number whole?", .kernel = uniform, .bind = bind_uniform},
      {.names = "shuffle",
       .signature = "array any?",
       .kernel = shuffle,
       .bind = [](Call& call) { return drawn(call, 1, call.type(0)); }},
  };
}

}  // namespace rowcall::sql
