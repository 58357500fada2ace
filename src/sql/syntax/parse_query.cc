#include <algorithm>

#include "sql/syntax/parser.h"

namespace rowcall::sql {
namespace {

// Words that begin the next clause, and so cannot be an alias unless AS comes first.
constexpr std::string_view clause_keywords =
    "FROM WHERE GROUP HAVING ORDER LIMIT OFFSET UNION INTERSECT EXCEPT MINUS WINDOW QUALIFY LATERAL CLUSTER DISTRIBUTE "
    "SORT SELECT COLLATE";
constexpr std::string_view table_keywords =
    "JOIN INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI ON USING PIVOT UNPIVOT TABLESAMPLE SET WHEN WITH";

QueryPtr share(Query query) { return std::make_shared<const Query>(std::move(query)); }
FromPtr share(From from) { return std::make_shared<const From>(std::move(from)); }

FromPtr share(From::Joins joined) {
  const Offset offset = joined.first->offset;
  return joined.rest.empty() ? joined.first : share(From{std::move(joined), offset});
}

Query select_all(FromPtr from) {
  const Offset offset = from->offset;
  return {Query::Select{.items = {{make_expression({Expression::Form::star, offset})}}, .from = std::move(from)},
          offset};
}

}  // namespace

QueryPtr Parser::query() {
  const Nesting nesting(depth_, here(), levels_per_query);
  return query_after(with_clause());
}

QueryPtr Parser::query_after(std::vector<Query::Named> with) {
  Query result = set_operations(false);
  result.with = std::move(with);
  if (accept("ORDER BY")) {
    result.order_by = list([&] { return order(); });
  }
  if (accept("LIMIT") && !accept("ALL")) result.limit = expression();
  if (accept("OFFSET")) result.skip = expression();
  return share(std::move(result));
}

std::vector<Query::Named> Parser::with_clause() {
  if (!accept("WITH")) return {};
  refuse("RECURSIVE", "WITH ");
  return list([&] {
    Query::Named named{{identifier()}};
    if (sees("(") && !sees_query(1)) named.alias.columns = identifiers_in_brackets();
    accept("AS");
    expect("(");
    named.query = query();
    expect(")");
    return named;
  });
}

Order Parser::order() {
  Order item{accept("ALL") ? nullptr : expression()};
  item.descending = accept("DESC");
  if (!item.descending) accept("ASC");
  item.nulls_first = accept("NULLS FIRST") || (!accept("NULLS LAST") && !item.descending);
  return item;
}

// INTERSECT binds more tightly than UNION and EXCEPT.
Query Parser::set_operations(bool intersections) {
  const auto operand = [&] { return intersections ? query_primary() : set_operations(true); };
  Query left = operand();
  while (peek().is_one_of(intersections ? "INTERSECT" : "UNION EXCEPT MINUS")) {
    const Offset offset = here();
    const bool is_union = take().is("UNION");
    const std::string_view keyword = intersections ? "INTERSECT" : is_union ? "UNION" : "EXCEPT";
    const bool all = accept("ALL");
    if (!all) accept("DISTINCT");
    const auto* run = std::get_if<Query::SetOperation>(&left.body);
    if (run == nullptr || !is_union || run->keyword != keyword || run->all != all) {
      const int height = left.height + 1;
      if (height > nesting_limit) throw too_complex(offset, "levels of nesting", nesting_limit);
      left = {.body = Query::SetOperation{keyword, all, {share(std::move(left))}}, .offset = offset, .height = height};
    }
    std::get<Query::SetOperation>(left.body).inputs.push_back(share(operand()));
  }
  return left;
}

Query Parser::query_primary() {
  const Offset offset = here();
  if (accept("SELECT")) return {select(), offset};
  if (sees("VALUES")) return select_all(inline_table());
  if (accept("TABLE")) return select_all(share(From{From::Table{name()}, offset}));
  refuse("FROM", "a query that begins with ");
  refuse("INSERT UPDATE DELETE MERGE", "WITH before ");
  if (!accept("(")) fail("a query");
  Query inner{query(), offset};
  expect(")");
  return inner;
}

Query::Select Parser::select() {
  Query::Select result{.distinct = accept("DISTINCT")};
  if (!result.distinct) accept("ALL");
  result.items = list([&] { return select_item(); });
  if (accept("FROM")) result.from = from_list();
  if (accept("WHERE")) result.where = expression();
  result.groups_by_all = accept("GROUP BY ALL");
  if (accept("GROUP BY")) {
    refuse("ROLLUP CUBE GROUPING", "GROUP BY ");
    result.group_by = expressions();
    refuse("WITH GROUPING", "GROUP BY ... ");
  }
  if (accept("HAVING")) result.having = expression();
  if (accept("QUALIFY")) result.qualify = expression();
  return result;
}

Query::Item Parser::select_item() {
  Query::Item item{expression()};
  if (item.expression->form == Form::star) {
    if (!sees("EXCEPT (") || sees_query(2)) return item;
    Expression star = *item.expression;
    expect("EXCEPT (");
    star.operands = list([&] { return make_expression({Form::column, here(), {}, name()}); });
    expect(")");
    return {make_expression(std::move(star))};
  }
  if (sees("AS (")) throw unsupported(here(), "several aliases for one expression");
  if (accept("AS") || (sees_name() && !peek().is_one_of(clause_keywords))) item.alias = identifier();
  return item;
}

FromPtr Parser::inline_table() {
  const Offset offset = here();
  take();
  Query::Values values{list([&] {
    ExpressionPtr row = expression();
    return row->operation == "#row" ? row->operands : std::vector{std::move(row)};
  })};
  return share(From{share(Query{std::move(values), offset}), offset, alias()});
}

// As in Spark, a comma is a join like any other, so that `a, b JOIN c ON a.x = c.x` sees `a`.
FromPtr Parser::from_list() {
  From::Joins joined{table()};
  for (joins(joined); accept(","); joins(joined)) {
    const bool lateral = accept("LATERAL");
    joined.rest.push_back({.right = table(), .lateral = lateral});
  }
  while (accept("LATERAL VIEW")) joined.rest.push_back(lateral_view());
  return share(std::move(joined));
}

From::Join Parser::lateral_view() {
  const Offset offset = here();
  const bool outer = accept("OUTER");
  From::Function generator{name(), {}, outer};
  expect("(");
  generator.arguments = expressions();
  expect(")");
  Alias names{sees("AS") ? "" : identifier()};
  if (accept("AS")) names.columns = list([&] { return identifier(); });
  return {.right = share(From{std::move(generator), offset, std::move(names)}), .lateral = true};
}

FromPtr Parser::joined_table() {
  From::Joins joined{table()};
  joins(joined);
  return share(std::move(joined));
}

void Parser::joins(From::Joins& joined) {
  while (peek().is_one_of("JOIN INNER CROSS LEFT RIGHT FULL NATURAL SEMI ANTI")) {
    From::Join join{.natural = accept("NATURAL")};
    if (accept("LEFT SEMI") || accept("SEMI")) {
      join.kind = JoinKind::semi;
    } else if (accept("LEFT ANTI") || accept("ANTI")) {
      join.kind = JoinKind::anti;
    } else if (accept("LEFT")) {
      join.kind = JoinKind::left;
    } else if (accept("RIGHT")) {
      join.kind = JoinKind::right;
    } else if (accept("FULL")) {
      join.kind = JoinKind::full;
    } else if (!accept("INNER")) {
      accept("CROSS");
    }
    if (join.kind != JoinKind::inner) accept("OUTER");
    expect("JOIN");
    join.lateral = accept("LATERAL");
    join.right = table();
    if (!join.natural && accept("ON")) {
      join.condition = expression();
    } else if (!join.natural && accept("USING")) {
      join.shared_columns = identifiers_in_brackets();
    }
    joined.rest.push_back(std::move(join));
  }
}

FromPtr Parser::table() {
  const Offset offset = here();
  const Nesting nesting(depth_, offset);
  refuse("LATERAL STREAM");
  if (sees("VALUES")) return inline_table();
  From result{.offset = offset};
  if (accept("(")) {
    if (sees_query()) {
      result.source = query();
    } else {
      result.source = From::Joins{joined_table()};
    }
    expect(")");
  } else if (Name source = name(); accept("(")) {
    result.source = From::Function{std::move(source),
                                   sees(")") ? std::vector<ExpressionPtr>{} : list([&] { return call_argument(); })};
    expect(")");
  } else {
    result.source = From::Table{std::move(source)};
    if (sees("VERSION AS OF") || sees("TIMESTAMP AS OF") || sees("FOR") || sees("@")) {
      throw unsupported(here(), "time travel");
    }
  }
  result.alias = alias();
  return share(std::move(result));
}

Alias Parser::alias() {
  if (!accept("AS") && (!sees_name() || peek().is_one_of(clause_keywords) || peek().is_one_of(table_keywords)))
    return {};
  Alias result{identifier()};
  if (sees("(")) result.columns = identifiers_in_brackets();
  return result;
}

}  // namespace rowcall::sql
