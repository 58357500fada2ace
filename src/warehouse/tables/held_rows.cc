// Tables that are in memory: what planning has listed, a caller's rows, and a cache's.
#include <utility>

#include <arrow/c/abi.h>

#include "warehouse/duckdb/arrow_import.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {
namespace {

class ListedRows final : public TableProvider {
 public:
  ListedRows(std::vector<sql::Field> columns, std::vector<Row> rows)
      : TableProvider(std::move(columns)), rows_(std::move(rows)) {}

  BatchReader scan(const ScanRequest& request) const override {
    return [this, request, next = rows_.begin()]() mutable {
      std::vector<const sql::Value*> values(request.columns.size());
      return Batch::of_rows(columns(request), values, [&] {
        if (next == rows_.end()) return false;
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = &(*next)[request.columns[i]];
        ++next;
        return true;
      });
    };
  }

 private:
  std::vector<Row> rows_;
};

class ArrowRows final : public TableProvider {
 public:
  ArrowRows(const std::vector<Column>& columns, std::vector<ArrowBatch> batches)
      : TableProvider(typed_columns(columns)), batches_(std::move(batches)) {}

  std::optional<std::size_t> row_count() const override {
    std::size_t rows = 0;
    for (const ArrowBatch& batch : batches_) rows += batch->length;
    return rows;
  }

  BatchReader scan(const ScanRequest& request) const override {
    return [this, request, next = batches_.begin(), done = idx_t{0}]() mutable -> std::optional<Batch> {
      for (; next != batches_.end() && std::cmp_equal(done, (*next)->length); ++next) done = 0;
      if (next == batches_.end()) return std::nullopt;
      const idx_t rows = std::min((*next)->length - done, Batch::capacity());
      Batch batch(columns(request));
      for (std::size_t i = 0; i < request.columns.size(); ++i)
        copy_from_arrow(*(*next)->children[request.columns[i]], done, rows, batch.column(i),
                        columns()[request.columns[i]].type);
      batch.set_size(rows);
      done += rows;
      return batch;
    };
  }

 private:
  std::vector<ArrowBatch> batches_;
};

}  // namespace

TableProviderPtr listed_rows(std::vector<sql::Field> columns, std::vector<Row> rows) {
  return std::make_shared<ListedRows>(std::move(columns), std::move(rows));
}

TableProviderPtr arrow_rows(const std::vector<Column>& columns, std::vector<ArrowBatch> batches) {
  return std::make_shared<ArrowRows>(columns, std::move(batches));
}

TableProviderPtr arrow_rows(const std::function<void(const ArrowSink&)>& read) {
  std::vector<Column> columns;
  std::vector<ArrowBatch> batches;
  const auto release = [](ArrowArray* batch) {
    const std::unique_ptr<ArrowArray> owner(batch);
    batch->release(batch);
  };
  read({[&](const std::vector<Column>& given, ArrowSchema&) { columns = given; },
        [&](ArrowArray& batch) {
          batches.push_back({std::make_unique<ArrowArray>(std::exchange(batch, {})).release(), release});
        }});
  return arrow_rows(columns, std::move(batches));
}

}  // namespace rowcall::warehouse
