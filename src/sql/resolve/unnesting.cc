#include "sql/resolve/unnesting.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/generators.h"

namespace rowcall::sql {

Terms Unnesting::generated() const {
  return generated_columns(generator_,
                           column(relation_, "element", generator_->operands[0]->type.child(0), generator_->offset));
}

TermPtr Unnesting::lift(const TermPtr& term, const IsInput& is_input, bool in_subquery) {
  if (!term || term->is_literal()) return term;
  if (is_input(term, in_subquery)) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find_if(inputs_, [&](const TermPtr& each) { return same(each, term); }) - inputs_.begin());
    if (index == inputs_.size()) inputs_.push_back(term);
    return column(relation_, column_at(index), term->type, term->offset);
  }
  Term copy = *term;
  for (TermPtr& operand : copy.operands)
    operand = lift(operand, is_input, in_subquery || term->form == Term::Form::query);
  for (TermPtr& outer : copy.correlated) outer = lift(outer, is_input, true);
  return copy.operands == term->operands ? term : std::make_shared<const Term>(std::move(copy));
}

TermPtr Unnesting::from(const TermPtr& clauses) const {
  Sql sql("(SELECT ");
  append_columns(sql, inputs_) << (inputs_.empty() ? "" : ", ") << generator_ << " AS element" << clauses;
  return (sql << fmt::format(") AS r{}", relation_)).query(generator_->offset);
}

Unnesting::IsInput columns_of(int first, int last) {
  return [=](const TermPtr& term, bool) {
    return term->form == Term::Form::column && term->relation >= first && term->relation <= last;
  };
}

}  // namespace rowcall::sql
