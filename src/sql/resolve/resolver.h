#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sql/functions/registry.h"
#include "sql/plan.h"
#include "sql/resolve/scope.h"
#include "sql/syntax/session_statements.h"

namespace rowcall::sql {

// A resolved query. DuckDB calls its columns c0, c1 and so on.
struct Relation {
  TermPtr query;
  std::vector<Field> columns;
  std::optional<std::vector<Value>> known_row;  // Its only row, if it reads nothing and every column is a constant.
};

// Nothing unless they are all constants.
std::optional<std::vector<Value>> values_of(const Terms& terms);

// A resolved FROM clause, or a part of one.
struct Source {
  TermPtr from;
  Bindings columns;
  bool holds_recursion = false;  // It reads a recursive WITH entry from inside that entry.
};

class Unnesting;

// Turns a query, or a statement that changes only the session, into its plan. Use it through plan.h.
class Resolver {
 public:
  Resolver(Catalog& catalog, const SessionState& session, Offset offset);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  virtual ~Resolver() = default;

  Plan take_plan() { return std::move(plan_); }

  void statement(const QueryPtr& root);
  // resolve_session.cc
  void statement(const Use& use_statement);
  // resolve_variable.cc
  void statement(const Declare& declare);
  void statement(const SetVariables& set);
  // resolve_time_zone.cc
  void statement(const SetTimeZone& set);

 protected:
  struct NamedQuery {
    std::string key;
    std::string rows;  // For DuckDB's FROM. Empty while the entry may not be read.
    std::vector<Field> columns;
    bool is_being_defined = false;
    bool is_used = false;  // By its own definition.
  };
  // Whether a test may give false where SQL says NULL.
  enum class Unknown { is_null, may_be_false };
  // Where a test stands among AND, OR and NOT. In a filter, NULL and false come to the same.
  enum class Polarity { positive, negative, in_filter, negated_in_filter };
  // A provided table's run_id column, and the argument that narrows its rows.
  struct RunFilter {
    TermPtr column;
    std::shared_ptr<Term> argument;
  };

  // Files, information_schema and SQL functions are StatementResolver's. Each gives nothing for any other name.
  virtual ObjectPtr derived_table(const Name& name) = 0;
  virtual TermPtr routine_call(const Expression& given, const Scope& scope) = 0;
  virtual std::optional<Source> routine_table(const From& given, Enclosing* enclosing) = 0;

  // resolver.cc
  std::vector<std::string> parts(const Name& name);
  // The name of a catalog, schema, table or view, completed from the current schema.
  Path path(const Name& name, ObjectKind kind);
  ObjectPtr use(const Path& path, Access access);
  ObjectPtr require(const Path& path, Access access, Offset offset);
  ObjectPtr temporary_view(const Name& name);
  ObjectPtr table_or_view(const Name& name, Access access);
  static void check_writable(const Object& object, Offset offset);
  Value constant(const Expression& given, const Type& type, std::string_view what);
  int new_relation() { return ++relations_; }

  // resolve_expression.cc
  TermPtr expression(const Expression& given, const Scope& scope);
  // With no aggregate, window function or generator.
  TermPtr row_expression(const Expression& given, const Scope& scope, std::string_view clause);

  TermPtr reference(const Name& name, const Scope& scope);
  TermPtr call(const Expression& given, const Scope& scope);
  TermPtr window(const Window& given, const Call& call, const Scope& scope);

  // resolve_lambda.cc
  // It holds on to both arguments.
  Lambda lambda(const Expression& given, const Scope& scope);
  std::string display_lambda(const Expression& given);

  // resolve_subquery.cc
  TermPtr subquery(const Expression& given, const Scope& scope, Unknown unknown = Unknown::is_null);

  // resolve_star.cc
  Bindings star(const Expression& given, const Scope& scope);

  // resolve_filter.cc
  // True for the rows to keep. It may be false where the expression is NULL.
  TermPtr condition(const Expression& given, const Scope& scope, std::string_view clause);

  // column_names.cc
  std::string column_name(const Expression& given);
  std::string display(const Expression& given);
  std::string display_call(const Expression& given);
  std::string display_window(const Window& given, std::string_view function);

  // resolve_query.cc
  Relation query(const Query& given, Enclosing* enclosing);
  Relation values(const Query::Values& given, Offset offset);
  Relation combined(const std::vector<Relation>& inputs, const Query::SetOperation& given, Offset offset);
  Relation converted(const Relation& relation, const std::vector<Field>& columns);
  TermPtr row_count(const Expression& given, std::string_view clause);

  // resolve_with.cc
  // Leaves its entries in `named_queries_`.
  Sql with_clause(const Query& given, Enclosing* enclosing);
  std::optional<std::int64_t> rows_wanted(const Query::Named& named, const Query& user);
  Relation recursion(const Query::Named& named, const Query& user, Enclosing* enclosing);
  void note_recursive_use(NamedQuery& named, Offset offset);

  // resolve_select.cc
  Relation select(const Query::Select& given, const Query& whole, const Source& source, int first_relation,
                  Enclosing* enclosing);
  Bindings select_list(const Query::Select& given, Scope& scope, std::vector<Unnesting>& generators);
  Terms group_keys(const Query::Select& given, const Bindings& outputs, const Scope& scope);
  std::vector<std::pair<TermPtr, const Order*>> order_keys(const Query& whole, const Bindings& outputs,
                                                           const Scope& scope);
  void narrow_provided_tables(const Expression& where, const Scope& scope);

  // resolve_time_window.cc
  Source with_time_window(Source source, const Query::Select& given, Enclosing* enclosing);
  TermPtr time_window(const Expression& given, const Scope& scope);

  // resolve_from.cc
  Source from(const From& given, Enclosing* enclosing);
  Source table(const Name& name, const Alias& alias);
  Relation view(const Object& object, Offset offset);
  Relation table_function(const From::Function& given);
  // Null if the function is not a generator.
  TermPtr generator_call(const From& given, const Scope& scope);
  // Each row of the source, if there is one, beside each that the generator makes of it.
  Source generate(Source source, const TermPtr& generator, const Alias& alias);
  Source reshape(Source left, const From::Join& given, Enclosing* enclosing);
  Source as_source(const Relation& relation, const Path& qualifier = {});

  // resolve_caching.cc
  // The rows that the view holds, if it does.
  std::optional<Relation> cached(const ObjectPtr& view, Offset offset);
  Source frame_source(const From& given, Enclosing* enclosing);
  bool is_outdated(const ObjectPtr& view);
  std::string cache_state(const Name& name);

  // resolve_files.cc
  Source file_source(const Object& table, const Alias& alias, Offset offset);

  // resolve_pivot.cc
  Source reshape(const Source& source, const From::Pivot& given, Enclosing* enclosing);
  Source reshape(const Source& source, const From::Unpivot& given, Enclosing* enclosing);

  // resolve_variable.cc
  const Variable* variable(const Path& name, std::size_t& parts_used) const;
  std::string variable_name(const Name& name);
  void drop_variable(const Name& given, bool if_exists);
  void change_session(const Terms& row, std::function<void(SessionState&, const std::vector<Value>&)> change);

  Catalog& catalog_;
  const SessionState& session_;
  Offset offset_;
  Moment moment_;
  Plan plan_;
  Path schema_;
  std::vector<NamedQuery> named_queries_;
  std::vector<RunFilter> run_filters_;
  std::vector<Path> open_views_;
  const ObjectsByName* temporary_views_ = &session_.views;
  ObjectsByName used_temporary_views_;  // Of the session's own.
  bool sees_session_ = true;            // A stored view cannot see variables and temporary views.
  bool used_session_ = false;
  bool in_aggregate_ = false;
  Polarity polarity_ = Polarity::positive;
  int relations_ = 0;
  int depth_ = 0;
  int view_uses_ = 0;
  bool has_outer_join_ = false;  // Anywhere in the statement so far.
  int lambda_depth_ = 0;
  int recursive_uses_ = 0;
};

// Gives a variable another value for as long as it lives.
template <typename T>
class Temporarily {
 public:
  Temporarily(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;
  ~Temporarily() { variable_ = std::move(saved_); }

 protected:
  T& variable_;
  T saved_;
};

// "c3"
std::string column_at(std::size_t index);
// "a AS c0, b AS c1"
Sql& append_columns(Sql& sql, const Terms& terms);
Terms terms_of(const Bindings& bindings);
// Does nothing if there are no names.
void rename_columns(std::vector<Field>& columns, const std::vector<std::string>& names, Offset offset);
// frame_alias.cc
Source framed(Source source, const Alias& alias, Offset offset);
// For a join or a pivot. Does nothing if there is no alias.
Source aliased(Source source, const Alias& alias, Offset offset);
// The generator's columns, under the names if there are any. `code` is that of the error if their number is wrong.
std::vector<Field> generator_columns(const TermPtr& generator, const std::vector<std::string>& names, const char* code);
bool is_time_window(const Expression& given);
bool has_subquery(const TermPtr& term);
Fault misplaced_recursion(Offset offset, std::string_view place);
// The same term, reported at another place.
TermPtr placed(const TermPtr& term, Offset offset);
std::string order_text(const Order& order);
const char* edge_text(Window::Edge edge);
TermPtr as_condition(const TermPtr& term, std::string_view clause);
// Puts off the error of a constant until a row needs it.
TermPtr when_reached(const TermPtr& term);

}  // namespace rowcall::sql
