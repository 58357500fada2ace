#include "warehouse/databases/remote_table.h"

#include <set>

#include <fmt/format.h>

#include "base/passwords.h"
#include "sql/functions/characters.h"
#include "sql/syntax/parse.h"
#include "sql/values/cast.h"
#include "warehouse/databases/conditions.h"
#include "warehouse/databases/drivers.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;

// What follows FROM. The user's SQL goes as it was written, and may end with a comment.
std::string from_of(const Source& source, const sql::Remote& remote) {
  if (!remote.table.empty()) return quoted_path(source.engine, remote.table);
  std::string table(trim(source.parameter("dbtable"))), query(trim(source.parameter("query")));
  if (table.empty() == query.empty())
    throw Error("INVALID_OPTION_VALUE", "Give one of the options dbtable and query, and not both.");
  query.erase(query.find_last_not_of("; \t\r\n") + 1);
  const auto ended = [](const std::string& text) {
    return text.find("--") != std::string::npos || text.find('#') != std::string::npos ? text + "\n" : text;
  };
  return query.empty() ? ended(table) : "(" + ended(query) + ") AS rowcall_query";
}

struct Reading {
  Source source;
  std::string from;
  std::vector<RemoteColumn> columns;    // As the client reads them.
  std::vector<sql::Field> fields;       // As the query gets them.
  std::vector<std::string> partitions;  // A condition for each, if there are several.
  std::vector<std::string> preparations;
};

// JDBC converts a value from the database's text for it.
void apply_custom_schema(Reading& reading) {
  const std::string text = reading.source.parameter("customSchema");
  if (trim(text).empty()) return;
  const sql::Type custom = sql::parse_schema(text, 0);
  const char* as_text = dialect_of(reading.source.engine).as_text;
  for (const sql::Field& field : custom.fields()) {
    const std::size_t index = index_of(reading.fields, field.name);
    if (index == reading.fields.size()) continue;
    RemoteColumn& column = reading.columns[index];
    reading.fields[index].type = field.type;
    if (column.type.padding() > 0) column.tests = RemoteColumn::Tests::none;
    if (field.type == column.type) continue;
    if (field.type.kind() > Kind::timestamp)
      throw sql::unsupported(0,
                             fmt::format("{} in customSchema, for the column `{}`", to_string(field.type), field.name));
    column.tests = RemoteColumn::Tests::none;
    if (as_text == nullptr || column.type.is(Kind::binary) ||
        (column.wire != 0 && reading.source.engine == Engine::mysql))
      continue;
    column = {.name = column.name, .selected = as_text};
  }
}

class RemoteTable final : public TableProvider {
 public:
  RemoteTable(std::shared_ptr<Visit> visit, Reading reading)
      : TableProvider(reading.fields), visit_(std::move(visit)), reading_(std::move(reading)) {}

  void prepare() const override { visit_->take_seats(); }
  bool has_parts() const override { return reading_.partitions.size() > 1; }
  BatchReader scan(const ScanRequest& request) const override { return reader(request, std::make_shared<Turns>()); }

  std::vector<BatchReader> scan_parts(const ScanRequest& request) const override {
    const auto turns = std::make_shared<Turns>();
    std::vector<BatchReader> readers(std::min<std::size_t>(partition_count(), reading_.source.connections_max));
    for (BatchReader& each : readers) each = reader(request, turns);
    return readers;
  }

  std::vector<std::string> remote_queries(const sql::logical::Scan& scan,
                                          const std::vector<std::size_t>& columns) const override {
    const Quote quote = [](std::string_view text) { return "'" + join(split(text, '\''), "''") + "'"; };
    std::vector<std::string> queries;
    queries.reserve(partition_count());
    for (std::size_t i = 0; i < partition_count(); ++i)
      queries.push_back(without_passwords(query(columns, scan.narrowing, i, quote) + " on " + reading_.source.shown()));
    return queries;
  }

 private:
  // Each reader takes the next partition, and leaves the rest to the others if it finds no connection.
  struct Turns {
    std::mutex mutex;
    std::size_t taken = 0;
    int readers = 0;  // That have a partition in hand.
  };

  std::size_t partition_count() const { return std::max<std::size_t>(reading_.partitions.size(), 1); }

  BatchReader reader(const ScanRequest& request, const std::shared_ptr<Turns>& turns) const {
    return [=, this, cursor = std::shared_ptr<Cursor>()]() mutable -> std::optional<Batch> {
      while (true) {
        if (std::optional<Batch> batch = cursor ? cursor->next() : std::nullopt) return batch;
        const std::scoped_lock lock(turns->mutex);
        if (std::exchange(cursor, nullptr)) --turns->readers;
        if (turns->taken == partition_count()) return std::nullopt;
        cursor = visit_->open(reading_.source, turns->readers > 0,
                              [&](std::unique_ptr<Link> link) { return open(std::move(link), request, turns->taken); });
        if (!cursor) return std::nullopt;
        ++turns->taken;
        ++turns->readers;
      }
    };
  }

  std::shared_ptr<Cursor> open(std::unique_ptr<Link> link, const ScanRequest& request, std::size_t partition) const {
    link->is_reusable = reading_.preparations.empty() && reading_.source.parameter("prepareQuery").empty();
    for (const std::string& statement : reading_.preparations) link->execute(statement);
    std::string text;
    link->use([&](Client& client) {
      text = query(request.columns, {request.filters, request.tests, request.limit}, partition,
                   std::bind_front(&Client::quote, &client));
    });
    const auto asked = sql::mapped(request.columns, [&](std::size_t index) { return reading_.columns[index]; });
    return std::make_shared<Cursor>(std::move(link), text, asked, columns(request), finishing(asked, columns(request)));
  }

  static Cursor::Finish finishing(const std::vector<RemoteColumn>& asked, const std::vector<sql::Field>& fields) {
    struct Change {
      std::size_t index;
      sql::Type from;
      RemoteColumn to;
    };
    std::vector<Change> changes;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].type != asked[i].type || fields[i].type.padding() > 0)
        changes.push_back({i, asked[i].type, {fields[i].name, fields[i].type}});
    }
    if (changes.empty()) return nullptr;
    return [changes = std::move(changes)](Row& row) {
      for (const auto& [index, from, to] : changes) {
        sql::Value& value = row[index];
        if (!value.is_null)
          to.type.padding() > 0
              ? sql::pad(value.text, to.type.padding())
              : void(value = parse_value(from.is(Kind::binary) ? value.text : to_text(value, from), to));
      }
    };
  }

  std::string query(const std::vector<std::size_t>& wanted, const sql::Narrowing& narrowing, std::size_t partition,
                    const Quote& quote) const {
    const Source& source = reading_.source;
    std::vector<std::string> selected;
    for (const std::size_t index : wanted) {
      const RemoteColumn& column = reading_.columns[index];
      if (!column.unreadable.empty())
        throw sql::unsupported(0, fmt::format("the type {} of the column `{}`", column.unreadable, column.name),
                               "Cast it in the query, or leave it out.");
      selected.push_back(fmt::format(fmt::runtime(column.selected), quoted_name(source.engine, column.name)));
    }
    Conditions conditions{.are_exact = narrowing.filters.empty() && narrowing.tests.empty()};
    if (source.flag("pushDownPredicate", true))
      conditions = pushed_conditions(source.engine, reading_.columns, narrowing, quote);
    if (!reading_.partitions.empty()) conditions.all.push_back("(" + reading_.partitions[partition] + ")");
    const bool limits = narrowing.limit && conditions.are_exact && source.flag("pushDownLimit", true);
    const bool uses_top = source.engine == Engine::sqlserver;
    std::string text = fmt::format("{} SELECT {}{} FROM {}", source.parameter("prepareQuery"),
                                   limits && uses_top ? fmt::format("TOP ({}) ", *narrowing.limit) : "",
                                   selected.empty() ? "1" : join(selected, ", "), reading_.from);
    if (!conditions.all.empty()) text += " WHERE " + join(conditions.all, " AND ");
    if (limits && !uses_top) text += fmt::format(" LIMIT {}", *narrowing.limit);
    return std::string(trim(text));
  }

  const std::shared_ptr<Visit> visit_;
  const Reading reading_;
};

}  // namespace

TableProviderPtr remote_table(const std::shared_ptr<Visit>& visit, const Source& source, const sql::Remote& remote,
                              bool is_read_only) {
  Reading reading{source, from_of(source, remote)};
  {
    const std::unique_ptr<Link> link = visit->link(source);
    const std::string before = source.parameter("prepareQuery");
    link->is_reusable = before.empty();
    link->use([&](Client& client) { reading.columns = client.describe(before + " SELECT * FROM " + reading.from); });
  }
  std::set<std::string> names;
  for (const RemoteColumn& column : reading.columns) {
    if (!names.insert(to_lower(column.name)).second)
      throw Error("COLUMN_ALREADY_EXISTS",
                  fmt::format("{} gives two columns named `{}`.", source.shown(), column.name));
    reading.fields.push_back({column.name, column.type});
  }
  if (names.empty()) throw sql::unsupported(0, "a table with no columns");
  reading.partitions = remote.predicates.empty() ? partition_conditions(source, reading.columns) : remote.predicates;
  apply_custom_schema(reading);

  // A query may call a function that writes.
  if (is_read_only && source.engine == Engine::postgresql)
    reading.preparations = {"SET default_transaction_read_only = on"};
  if (is_read_only && source.engine == Engine::mysql) reading.preparations = {"SET SESSION TRANSACTION READ ONLY"};
  if (const std::string own = source.parameter("sessionInitStatement"); !own.empty())
    reading.preparations.push_back(own);
  visit->expect(source);
  return std::make_shared<RemoteTable>(visit, std::move(reading));
}

}  // namespace rowcall::warehouse
