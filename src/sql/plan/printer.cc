#include "sql/plan/printer.h"

#include <map>
#include <utility>

#include <fmt/format.h>

#include "sql/history.h"
#include "sql/limits.h"
#include "sql/plan/literals.h"
#include "sql/plan/optimiser_guards.h"

namespace rowcall::sql {
namespace {

class Printer {
 public:
  Printer(const PrintContext& context, bool reads_whole_structs)
      : context_(context), reads_whole_structs_(reads_whole_structs) {}

  void put(const NodePtr& part) {
    std::visit([this](const auto& op) { this->put(op); }, part->op);
  }

  Printed printed;
  bool has_long_in_list = false;
  bool has_field = false;

 private:
  int subqueries_ = 0;

  void put(std::string_view text) { printed.sql += text; }
  void put(std::integral auto number) { put(std::to_string(number)); }
  void put(const auto& first, const auto& second, const auto&... rest) {
    put(first);
    put(second, rest...);
  }
  void clause(std::string_view keyword, const auto& part) {
    if (part) put(keyword, part);
  }
  template <typename Item>
  void put(const std::vector<Item>& items) {
    for (const Item& item : items) put(&item == items.data() ? "" : ", ", item);
  }
  void put_columns(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) put(i > 0 ? ", c" : "c", i);
  }

  void put_literal(const BoundExpression& expr) {
    const Value& value = value_in(context_.values, expr);
    const Parameter* parameter = expr.parameter;
    if (!context_.marks_parameters || parameter == nullptr || parameter->is_needed || value.is_null ||
        expr.type.is_nested())
      return append_literal(printed.sql, value, expr.type);
    put_marker(parameter, value, expr.type);
  }

  void put_marker(const Parameter* parameter, const Value& value, const Type& type) {
    const auto [number, is_new] = markers_.try_emplace(parameter, markers_.size() + 1);
    std::string text = append_marker(printed.sql, fmt::format("${}", number->second), value, type);
    if (is_new) printed.arguments.push_back(std::move(text));
  }

  void put_stamp() {
    const Value stamp = Value::of_integer(context_.stamp);
    context_.marks_parameters ? put_marker(nullptr, stamp, Kind::int64)
                              : append_literal(printed.sql, stamp, Kind::int64);
  }

  void put(const BoundPtr& expr) { put_expression(*expr, false); }
  void put_expression(const BoundExpression& expr, bool hides_columns) {
    if (printed.sql.size() > printed_bytes_limit)
      throw too_complex(expr.offset, "bytes once expanded", printed_bytes_limit);
    if (expr.unfolded) return put(expr.unfolded);
    if (expr.is_literal()) return put_literal(expr);
    if (expr.op == Operator::stamp) return put_stamp();
    if (expr.subquery) {
      ++subqueries_;
      return put("(", expr.subquery, ")");
    }
    if (expr.form == BoundForm::column)
      return put("r", expr.relation, ".", expr.index < 0 ? expr.name : column_at(expr.index));
    has_long_in_list |= is_long_in_list(expr);
    has_field |= expr.op == Operator::field;
    const bool is_call = expr.sql_template.empty();
    const bool is_opaque = hides_columns || (reads_whole_structs_ && expr.op == Operator::field);
    if (is_call) put(context_.name_kernel(expr), "(", expr.offset);
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
      put(is_call ? std::string_view(", ") : expr.sql_template[i], is_opaque ? "coalesce(" : "");
      put_expression(*expr.operands[i], is_distinct_from(expr));
      put(is_opaque ? ", NULL)" : "");
    }
    put(is_call ? std::string_view(")") : expr.sql_template.back());
  }
  void put(const Ordering& order) { put(order.key, order_text(order.descending, order.nulls_first)); }

  void put(const logical::Scan& op) {
    put(op.table->provider ? context_.name_provider(op) : op.table->storage, " AS r", op.relation);
  }
  void put(const logical::NamedRows& op) { put(op.name, " AS r", op.relation); }
  void put(const logical::Subquery& op) { put("(", op.query, ") AS r", op.relation); }
  void put(const logical::Join& op) {
    put("(", op.left, " ", join_keyword(op.kind), " JOIN ", op.right, " ON ", op.condition, ")");
  }

  void put(const logical::Select& op) {
    put(op.is_distinct ? "SELECT DISTINCT " : "SELECT ", op.keeps_inputs ? "*" : "");
    const char* separator = op.keeps_inputs ? ", " : "";
    for (std::size_t i = 0; i < op.outputs.size(); ++i) put(std::exchange(separator, ", "), op.outputs[i], " AS c", i);
    for (const auto& [name, value] : op.internal_outputs) put(std::exchange(separator, ", "), value, " AS ", name);
    clause(" FROM ", op.from);
    clause(" WHERE ", op.where);
    if (op.keys) put(op.keys->empty() ? " GROUP BY ()" : " GROUP BY ", *op.keys);
    clause(" HAVING ", op.having);
    clause(" QUALIFY ", op.qualify);
    put(op.order.empty() ? "" : " ORDER BY ", op.order);
    clause(" LIMIT ", op.limit);
    clause(" OFFSET ", op.skip);
  }
  void put(const logical::Values& op) {
    put("SELECT * FROM (VALUES ");
    for (const BoundList& row : op.rows) put(&row == op.rows.data() ? "(" : ", (", row, ")");
    put(") AS v(");
    put_columns(op.rows[0].size());
    put(")");
  }
  void put(const logical::Range& op) { put("SELECT range AS c0 FROM range(", op.bounds, ")"); }
  void put(const logical::SetOperation& op) { put_balanced(op.inputs, op.keyword); }
  // So that a long run of UNIONs stays shallow.
  void put_balanced(std::span<const NodePtr> inputs, const std::string& keyword) {
    if (inputs.size() == 1) return put(inputs[0]);
    put("(");
    put_balanced(inputs.first(inputs.size() / 2), keyword);
    put(") ", keyword, " (");
    put_balanced(inputs.subspan(inputs.size() / 2), keyword);
    put(")");
  }
  void put(const logical::With& op) {
    const char* separator = "WITH ";
    // DuckDB would put each entry in its reader's subquery, and its planning time doubles with each level of those.
    constexpr int inlined_subqueries_max = 16;
    const int before = subqueries_;
    for (const auto& [name, query] : op.entries) {
      const bool is_apart = subqueries_ - before >= inlined_subqueries_max;
      put(std::exchange(separator, ", "), name, is_apart ? " AS MATERIALIZED (" : " AS (", query, ") ");
    }
    put(op.body);
  }
  void put(const logical::Recursion& op) {
    std::string columns;
    for (std::size_t i = 0; i < op.width; ++i) columns += (i > 0 ? ", " : "") + column_at(i);
    put("SELECT * FROM (WITH RECURSIVE ", op.name, "(", columns, ", level, total) AS (SELECT ", columns,
        ", CAST(1 AS BIGINT), ", op.anchor_total, " FROM (", op.anchor, ") UNION ALL SELECT ", columns,
        ", before.level + 1, ", op.step_total, " FROM (", op.step,
        "), (SELECT max(level) AS level, max(total) AS total FROM ", op.name, ") AS before) SELECT ", columns, " FROM ",
        op.name, ")");
  }

  void put(const logical::Insert& op) { put("INSERT INTO ", op.storage, op.by_name ? " BY NAME " : " ", op.rows); }
  void put(const logical::Update& op) {
    put("UPDATE ", op.table);
    const char* separator = " SET ";
    for (const auto& [name, value] : op.assignments) put(std::exchange(separator, ", "), name, " = ", value);
    clause(" FROM ", op.from);
    clause(" WHERE ", op.where);
  }
  void put(const logical::Delete& op) {
    put("DELETE FROM ", op.table);
    clause(" WHERE ", op.where);
  }
  void put(const logical::Tally& op) { put(op.query); }
  void put(const logical::Stage& op) { put("CREATE TEMPORARY TABLE ", op.storage, " AS ", op.rows); }
  void put(const logical::AddColumns& op) {
    for (const bool of_removed : {false, true}) {
      const std::string table = of_removed ? removed_storage(op.storage) : op.storage;
      if (op.first == 0) put(op.is_temporary ? "CREATE TEMPORARY TABLE " : "CREATE TABLE ", table, " (");
      for (std::size_t i = op.first; i < op.columns.size(); ++i) {
        if (op.first > 0) put("ALTER TABLE ", table, " ADD COLUMN ");
        put(column_at(i), " ", storage_type(op.columns[i].type), op.first == 0 ? ", " : ";");
      }
      if (op.first == 0) put("added BIGINT", of_removed ? ", gone BIGINT);" : ");");
    }
  }

  void put(const logical::DropStorage& op) { put("DROP TABLE ", op.storage); }

  const PrintContext& context_;
  bool reads_whole_structs_;
  std::map<const Parameter*, std::size_t> markers_;
};

}  // namespace

Printed print(const NodePtr& root, const PrintContext& context) {
  if (root->extent.failure) throw Fault(*root->extent.failure);
  Printer plain(context, false);
  plain.put(root);
  if (!plain.has_long_in_list || !plain.has_field) return std::move(plain.printed);
  Printer guarded(context, true);
  guarded.put(root);
  return std::move(guarded.printed);
}

const char* join_keyword(JoinKind kind) {
  constexpr std::array keywords{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
  return keywords.at(static_cast<std::size_t>(kind));
}

const char* test_sql(Operator test) {
  constexpr std::array symbols{"", "=", "<", "<=", ">", ">="};
  return test == Operator::in_list ? "IN" : symbols.at(static_cast<std::size_t>(test));
}

std::string order_text(bool descending, bool nulls_first) {
  return fmt::format(" {} NULLS {}", descending ? "DESC" : "ASC", nulls_first ? "FIRST" : "LAST");
}

}  // namespace rowcall::sql
