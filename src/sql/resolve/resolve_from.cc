#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/generators.h"
#include "sql/functions/lacking.h"
#include "sql/limits.h"
#include "sql/resolve/unnesting.h"
#include "sql/syntax/parse.h"
#include "sql/terms/optimiser_guards.h"
#include "sql/values/time_zone.h"

namespace rowcall::sql {
namespace {

Path qualifier_of(const Alias& alias, Path otherwise = {}) {
  return alias.name.empty() ? std::move(otherwise) : Path{to_lower(alias.name)};
}

// `rows` must be something that DuckDB takes after FROM.
Source make_source(Sql rows, int relation, const std::vector<Field>& fields, const Path& qualifier, Offset offset) {
  Source source{(rows << fmt::format(" AS r{}", relation)).query(offset)};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    source.columns.emplace_back(fields[i].name, column(relation, column_at(i), fields[i].type, offset), qualifier);
  }
  return source;
}

Binding& shared_column(Bindings& columns, const std::string& name, std::string_view side, Offset offset) {
  const auto found = std::ranges::find_if(
      columns, [key = to_lower(name)](const Binding& each) { return each.key == key && !each.needs_qualifier; });
  if (found != columns.end()) return *found;
  throw Fault(offset, "UNRESOLVED_USING_COLUMN_FOR_JOIN",
              fmt::format("The {} side of the join has no column `{}`.", side, name));
}

std::vector<std::string> common_names(const Bindings& left, const Bindings& right) {
  std::vector<std::string> names;
  const Bindings others = star_columns(right, {});
  for (const Binding& column : star_columns(left, {})) {
    if (std::ranges::count(others, column.key, &Binding::key) > 0) names.push_back(column.name);
  }
  return names;
}

bool has_volatile_part(const TermPtr& term) {
  return term->is_volatile || std::ranges::any_of(term->operands, has_volatile_part);
}

}  // namespace

Source Resolver::as_source(const Relation& relation, const Path& qualifier) {
  return make_source(Sql("(?)", {relation.query}), new_relation(), relation.columns, qualifier, relation.query->offset);
}

Source aliased(Source source, const Alias& alias, Offset offset) {
  if (alias.name.empty()) return source;
  const Bindings visible = star_columns(std::exchange(source.columns, {}), {});
  std::vector<Field> fields;
  for (const Binding& column : visible) fields.push_back({column.name, column.term->type});
  rename_columns(fields, alias.columns, offset);
  for (std::size_t i = 0; i < fields.size(); ++i)
    source.columns.emplace_back(fields[i].name, visible[i].term, qualifier_of(alias));
  return source;
}

std::vector<Field> generator_columns(const TermPtr& generator, const std::vector<std::string>& names,
                                     const char* code) {
  std::vector<Field> columns = generator->type.fields();
  if (!names.empty() && names.size() != columns.size()) {
    throw Fault(generator->offset, code,
                fmt::format("The generator gives {}, and its alias names {}.", counted(std::ssize(columns), "column"),
                            names.size()));
  }
  rename_columns(columns, names, generator->offset);
  return columns;
}

Source Resolver::from(const From& given, Enclosing* enclosing) {
  if (!given.alias.frame.empty()) return frame_source(given, enclosing);
  const Nesting nesting(depth_, given.offset);
  const int earlier_uses = recursive_uses_;
  const auto* function = std::get_if<From::Function>(&given.source);
  Source source;
  if (const auto* named = std::get_if<From::Table>(&given.source)) {
    source = table(named->name, given.alias);
  } else if (const auto* joins = std::get_if<From::Joins>(&given.source)) {
    const Nesting join_nesting(depth_, given.offset, joins->rest.size());
    source = from(*joins->first, enclosing);
    for (const auto& next : joins->rest) {
      source = std::visit([&](const auto& step) { return reshape(std::move(source), step, enclosing); }, next);
      source.holds_recursion = recursive_uses_ > earlier_uses;
    }
    source = aliased(std::move(source), given.alias, given.offset);
  } else if (const TermPtr generator = generator_call(given, {{}, enclosing})) {
    source = generate({}, generator, given.alias);
  } else if (auto routine = function != nullptr ? routine_table(given, enclosing) : std::nullopt) {
    source = *std::move(routine);
  } else {
    Relation relation =
        function != nullptr ? table_function(*function) : query(*std::get<QueryPtr>(given.source), enclosing);
    rename_columns(relation.columns, given.alias.columns, given.offset);
    source = as_source(relation, qualifier_of(given.alias));
  }
  source.holds_recursion = recursive_uses_ > earlier_uses;
  return source;
}

TermPtr Resolver::generator_call(const From& given, const Scope& scope) {
  const auto* call = std::get_if<From::Function>(&given.source);
  if (call == nullptr) return nullptr;
  const std::string name = to_lower(rowcall::join(parts(call->name), "."));
  const Function* function = name.starts_with('#') ? nullptr : find_function(name);
  if (function == nullptr || function->role != Role::generator) {
    if (!call->is_view) return nullptr;
    if (function == nullptr) refuse_lacking_function(name, call->name.offset);
    throw Fault(call->name.offset, function == nullptr ? "ROUTINE_NOT_FOUND" : "UNSUPPORTED_GENERATOR.NOT_GENERATOR",
                fmt::format("LATERAL VIEW needs a generator such as explode, and Rowcall has none named `{}`.", name));
  }
  Terms arguments;
  for (const ExpressionPtr& argument : call->arguments) arguments.push_back(row_expression(*argument, scope, name));
  const TermPtr rows = bind_call({name, call->name.offset, std::move(arguments), &moment_});
  generator_columns(rows, given.alias.columns,
                    call->is_view ? "UDTF_ALIAS_NUMBER_MISMATCH" : "NUM_TABLE_VALUE_ALIASES_MISMATCH");
  return call->outer ? outer_generator(rows) : rows;
}

Source Resolver::generate(Source source, const TermPtr& generator, const Alias& alias) {
  Unnesting unnesting(new_relation(), generator);
  for (Binding& column : source.columns) column.term = unnesting.lift(column.term, columns_of(0, relations_));
  const Terms generated = unnesting.generated();
  for (std::size_t i = 0; i < generated.size(); ++i) {
    source.columns.emplace_back(alias.columns.empty() ? generator->type.fields()[i].name : alias.columns[i],
                                generated[i], qualifier_of(alias));
  }
  source.from = unnesting.from((source.from ? Sql(" FROM ?", {source.from}) : Sql()).query(generator->offset));
  return source;
}

Source Resolver::table(const Name& name, const Alias& alias) {
  const auto finish_source = [&](Sql rows, std::vector<Field> fields, const Path& own_name) {
    rename_columns(fields, alias.columns, name.offset);
    return make_source(std::move(rows), new_relation(), fields, qualifier_of(alias, own_name), name.offset);
  };
  const Path written = lower_case(parts(name));
  const auto named = std::ranges::find(named_queries_.rbegin(), named_queries_.rend(), written[0], &NamedQuery::key);
  if (written.size() == 1 && named != named_queries_.rend()) {
    if (named->is_being_defined) note_recursive_use(*named, name.offset);
    return finish_source(Sql(named->rows), named->columns, written);
  }

  const ObjectPtr object = table_or_view(name, Access::read);
  if (object->kind == ObjectKind::view) {
    const std::optional<Relation> held = cached(object, name.offset);
    const Relation relation = held ? *held : view(*object, name.offset);
    return finish_source(Sql("(?)", {relation.query}), relation.columns, object->path);
  }
  if (object->columns.empty()) {
    throw Fault(name.offset, "DELTA_READ_TABLE_WITHOUT_COLUMNS",
                fmt::format("{} has no columns yet.", quoted_name(object->path)));
  }
  if (object->columns.back().is_hidden) return file_source(*object, alias, name.offset);
  std::vector<Field> fields;
  for (const ColumnDefinition& column : object->columns) fields.push_back({column.name, column.type});
  if (!object->is_provided) return finish_source(Sql(object->storage), fields, object->path);
  const auto run = std::make_shared<Term>(Term{Term::Form::literal, Kind::int64});
  Source source = finish_source(Sql("provided(" + object->storage + ", ?)", {run}), fields, object->path);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] == Field{"run_id", Kind::int64}) run_filters_.push_back({source.columns[i].term, run});
  }
  return source;
}

Relation Resolver::view(const Object& object, Offset offset) {
  if (++view_uses_ > view_uses_limit) throw too_complex(offset, "uses of views", view_uses_limit);
  const std::optional<ObjectsByName>& fixed = object.view.fixed_views;
  if (!fixed && std::ranges::count(open_views_, object.path) > 0) {
    throw Fault(offset, "RECURSIVE_VIEW", fmt::format("The view {} would refer to itself.", quoted_name(object.path)));
  }
  std::vector<Path> open = open_views_;
  open.push_back(object.path);
  const Temporarily opened(open_views_, fixed ? std::vector<Path>{} : std::move(open));
  const Temporarily temporary_views(temporary_views_, fixed ? &*fixed : temporary_views_);
  const Temporarily schema(schema_, object.view.schema);
  const ZoneScope zone(TimeZone::named(object.view.time_zone));
  const Temporarily names(named_queries_, {});
  const Temporarily visibility(sees_session_, sees_session_ && object.path.size() == 1);
  const Nesting nesting(depth_, offset, levels_per_query);
  const Source source = as_source(query(*parse_query(object.view.text, object.view.arguments, offset), nullptr));

  // The tables underneath may have changed, so the view's columns are found again by name.
  Relation result;
  Terms terms;
  Bindings unused = source.columns;
  for (std::size_t i = 0; i < object.columns.size(); ++i) {
    const ColumnDefinition& wanted = object.columns[i];
    const auto found = std::ranges::find(unused, to_lower(object.view.names[i]), &Binding::key);
    if (found == unused.end() ||
        (common_type(found->term->type, wanted.type, Strings::keep) != wanted.type && !wanted.type.is(Kind::string))) {
      throw Fault(offset, found == unused.end() ? "INCOMPATIBLE_VIEW_SCHEMA_CHANGE" : "CANNOT_UP_CAST_DATATYPE",
                  fmt::format("The query of the view {} no longer gives the {} column `{}`.", quoted_name(object.path),
                              to_string(wanted.type), wanted.name),
                  "Create the view again.");
    }
    terms.push_back(cast(found->term, wanted.type));
    result.columns.push_back({wanted.name, wanted.type});
    unused.erase(found);
  }
  Sql sql("SELECT ");
  result.query = (append_columns(sql, terms) << " FROM " << source.from).query(offset);
  return result;
}

Relation Resolver::table_function(const From::Function& given) {
  const std::string name = to_lower(rowcall::join(parts(given.name), "."));
  const Offset offset = given.name.offset;
  if (name == "__rowcall_cache_state" && given.arguments.size() == 1) {
    const TermPtr state = string_literal(cache_state({{{.computed = given.arguments[0]}}, offset}));
    return {Sql("SELECT ? AS c0", {state}).query(offset), {{"state", Kind::string}}};
  }
  if (name == "__rowcall_is_random" && given.arguments.size() == 1) {  // Of a DataFrame's cache.
    const ObjectPtr object = table_or_view({{{.computed = given.arguments[0]}}, offset}, Access::read);
    const bool is_random = object->kind == ObjectKind::view && has_volatile_part(view(*object, offset).query);
    return {Sql(is_random ? "SELECT true AS c0" : "SELECT false AS c0").query(offset), {{"is_random", Kind::boolean}}};
  }
  if (name != "range") {
    refuse_lacking_function(name, offset);
    throw Fault(offset, "UNRESOLVABLE_TABLE_VALUED_FUNCTION",
                fmt::format("The table function `{}` does not exist.", name));
  }
  if (given.arguments.empty() || given.arguments.size() > 4) {
    throw Fault(offset, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                "range takes an end, or a start, an end and perhaps a step.");
  }
  Terms bounds;
  for (const ExpressionPtr& argument : given.arguments)
    bounds.push_back(literal(Kind::int64, constant(*argument, Kind::int64, "An argument of range")));
  if (bounds.size() > 2 && bounds[2]->value.integer == 0)
    throw Fault(offset, "FAILED_FUNCTION_CALL", "The step of range cannot be 0.");
  bounds.resize(std::min<std::size_t>(bounds.size(), 3));  // The fourth is a number of partitions.
  return {(Sql("SELECT range AS c0 FROM range(").list(bounds) << ")").query(offset), {{"id", Kind::int64}}};
}

Source Resolver::reshape(Source left, const From::Join& given, Enclosing* enclosing) {
  const Offset offset = given.right->offset;
  const Scope left_scope{given.lateral ? left.columns : Bindings{}, enclosing};
  if (given.kind == JoinKind::inner && !given.condition && !given.natural && given.shared_columns.empty()) {
    if (const TermPtr generator = generator_call(*given.right, left_scope))
      return generate(std::move(left), generator, given.right->alias);
  }
  Enclosing beside{left_scope};
  Source right = from(*given.right, given.lateral ? &beside : enclosing);
  if ((left.holds_recursion && (given.kind == JoinKind::right || given.kind == JoinKind::full)) ||
      (right.holds_recursion && given.kind != JoinKind::inner && given.kind != JoinKind::right)) {
    throw misplaced_recursion(offset, "on the side of a join that may be missing");
  }

  Bindings columns;
  Terms tests;
  for (const std::string& name : given.natural ? common_names(left.columns, right.columns) : given.shared_columns) {
    Binding& ours = shared_column(left.columns, name, "left", offset);
    Binding& theirs = shared_column(right.columns, name, "right", offset);
    tests.push_back(bind_call("=", offset, {ours.term, theirs.term}));
    const Binding& kept = given.kind == JoinKind::right ? theirs : ours;
    columns.emplace_back(
        kept.name, given.kind == JoinKind::full ? bind_call("coalesce", offset, {ours.term, theirs.term}) : kept.term);
    ours.needs_qualifier = theirs.needs_qualifier = true;
  }
  columns.insert(columns.end(), left.columns.begin(), left.columns.end());
  Scope both{columns, enclosing};
  both.columns.insert(both.columns.end(), right.columns.begin(), right.columns.end());
  TermPtr test = given.condition ? condition(*given.condition, both, "ON")
                                 : bind_call("#and_in_any_order", offset, std::move(tests));
  has_outer_join_ |= given.kind == JoinKind::left || given.kind == JoinKind::right || given.kind == JoinKind::full;
  if (given.kind == JoinKind::anti) test = with_opaque_inequalities(test);

  constexpr std::array keywords{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
  const std::string pattern = fmt::format("(? {} JOIN ? ON ?)", keywords.at(static_cast<std::size_t>(given.kind)));
  return {Sql(pattern, {left.from, right.from, test}).query(offset),
          given.kind >= JoinKind::semi ? std::move(columns) : std::move(both.columns)};
}

}  // namespace rowcall::sql
