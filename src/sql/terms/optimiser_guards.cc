#include "sql/terms/optimiser_guards.h"

#include <algorithm>

namespace rowcall::sql {
namespace {

bool is_inequality(const Term& term) {
  return term.stays_native && term.pieces.size() == 3 && term.pieces[1] != " <> " &&
         term.pieces[1].find_first_of("<>") != std::string::npos;
}

bool is_null_test(const TermPtr& term) { return term->pieces.size() == 2 && term->pieces[1] == " IS NULL)"; }

}  // namespace

TermPtr opaque(const TermPtr& term) { return native(term->offset, term->type, "greatest(?)", {term}); }

bool takes_top_n_filter(const Term& key) {
  return !key.type.is_nested() && !key.is_literal() && !key.is_volatile && !key.has_aggregate && !key.has_window &&
         !key.has_generator;
}

TermPtr with_opaque_inequalities(const TermPtr& test) {
  if (!test->type.is(Kind::boolean) || test->operands.empty() || test->form == Term::Form::query) return test;
  Term copy = *test;
  if (is_inequality(copy) && std::ranges::none_of(copy.operands, &Term::is_literal)) {
    copy.operands[1] = opaque(copy.operands[1]);
  } else {
    std::ranges::transform(copy.operands, copy.operands.begin(), with_opaque_inequalities);
  }
  return finish(std::move(copy));
}

TermPtr with_opaque_null_tests(const TermPtr& conjunction) {
  return std::ranges::count_if(conjunction->operands, is_null_test) < 2 ? conjunction : opaque(conjunction);
}

bool is_distinct_from(const Term& term) {
  if (term.pieces.size() != 2 || term.pieces[0] != "(NOT ") return false;
  const std::vector<std::string>& inner = term.operands[0]->pieces;
  return inner.size() == 3 && inner[1] == " IS NOT DISTINCT FROM ";
}

bool is_long_in_list(const Term& term) {
  return term.operands.size() > 5 && !term.pieces.empty() && term.pieces[1] == " IN (";
}

bool reads_a_field(const Term& term) { return !term.pieces.empty() && term.pieces[0] == "struct_extract("; }

}  // namespace rowcall::sql
