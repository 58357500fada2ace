// The tables of `system.rowcall`. They take one filter, `run_id = ...`.
#include "base/passwords.h"
#include "sql/values/cast.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;

Value typed(const std::optional<std::string>& text, const sql::Type& type) {
  if (!text) return {};
  if (!type.is(Kind::timestamp)) return cast_value(Value::of_text(*text), Kind::string, type);
  return Value::of_integer(cast_value(Value::of_text(*text), Kind::string, Kind::int64).integer * 1000);
}

class SystemRows final : public TableProvider {
 public:
  SystemRows(SystemTable table, Actor reader)
      : TableProvider(typed_columns(table.columns)), table_(std::move(table)), reader_(std::move(reader)) {}

  BatchReader scan(const ScanRequest& request) const override {
    std::optional<std::int64_t> run_id;
    for (const sql::ColumnFilter& filter : request.filters) {
      if (filter.test == sql::Operator::equal && columns()[filter.column] == sql::Field{"run_id", Kind::int64})
        run_id = filter.constants[0].int64();
    }
    return [this, request, next = table_.open(run_id, reader_)]() mutable {
      SystemTable::Row texts;
      Row row(request.columns.size());
      std::vector<const Value*> values;
      for (const Value& value : row) values.push_back(&value);
      return Batch::of_rows(columns(request), values, [&] {
        if (next && !next(texts)) next = nullptr;
        for (std::size_t i = 0; next && i < row.size(); ++i) {
          std::optional<std::string>& text = texts.at(request.columns[i]);
          if (text) text = without_url_passwords(*text);
          row[i] = typed(text, columns()[request.columns[i]].type);
        }
        return next != nullptr;
      });
    };
  }

 private:
  SystemTable table_;
  Actor reader_;
};

}  // namespace

TableProviderPtr system_rows(SystemTable table, Actor reader) {
  return std::make_shared<SystemRows>(std::move(table), std::move(reader));
}

}  // namespace rowcall::warehouse
