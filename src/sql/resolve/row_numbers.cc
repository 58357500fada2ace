#include "sql/resolve/row_numbers.h"

namespace rowcall::sql {
namespace {

bool is_row_number(const Term& term) {
  return term.type.is(Kind::int32) && term.operands.size() == 1 && !term.pieces.empty() && term.pieces[0] == "CAST(" &&
         term.operands[0]->form == Term::Form::window && term.operands[0]->pieces[0].starts_with("row_number(");
}

}  // namespace

std::vector<std::size_t> widen_row_numbers(Relation& relation) {
  // Only a SELECT with no WITH or LIMIT around it.
  if (relation.query->pieces != std::vector<std::string>(2)) return {};
  const Term& select = *relation.query->operands[0];
  if (select.pieces[0] != "SELECT " || select.operands.size() < relation.columns.size()) return {};
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    if (is_row_number(*select.operands[i]) && select.pieces[i + 1].starts_with(" AS " + column_at(i)))
      columns.push_back(i);
  }
  if (columns.empty()) return {};
  Term widened = select;
  for (const std::size_t i : columns) widened.operands[i] = select.operands[i]->operands[0];
  Term whole = *relation.query;
  whole.operands[0] = finish(std::move(widened));
  relation.query = finish(std::move(whole));
  return columns;
}

void narrow_row_numbers(Source& source, const std::vector<std::size_t>& columns) {
  for (const std::size_t i : columns) {
    Term column = *source.columns[i].term;
    column.pieces[0] = "CAST(" + column.pieces[0] + " AS INTEGER)";
    source.columns[i].term = finish(std::move(column));
  }
}

}  // namespace rowcall::sql
