#include "warehouse/databases/writing.h"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/finally.h"
#include "base/secrecy.h"
#include "sql/lexer.h"
#include "sql/syntax/statements.h"
#include "warehouse/databases/dialect.h"
#include "warehouse/databases/drivers.h"

namespace rowcall::warehouse {
namespace {

using Mode = sql::RemoteWrite::Mode;

// With the types of the option createTableColumnTypes.
std::string column_list(const Source& target, std::vector<sql::ColumnDefinition> columns) {
  std::vector<std::string> types =
      sql::mapped(columns, [&](const auto& column) { return created_type(target.engine, column); });
  const std::string given = target.parameter("createTableColumnTypes");
  for (const sql::ColumnDefinition& wanted :
       trim(given).empty() ? std::vector<sql::ColumnDefinition>{} : sql::parse_columns(given, 0)) {
    const std::size_t index = index_of(fields_of(columns), wanted.name);
    if (index == columns.size())
      throw Error("INVALID_OPTION_VALUE",
                  fmt::format("createTableColumnTypes names `{}`, which the rows lack.", wanted.name));
    types[index] = created_type(target.engine, wanted);
  }
  for (std::size_t i = 0; i < columns.size(); ++i)
    types[i] = fmt::format("{} {}{}", quoted_name(target.engine, columns[i].name), types[i],
                           columns[i].not_null ? " NOT NULL" : "");
  return join(types, ", ");
}

// The statements of one write.
class Transaction {
 public:
  Transaction(Link& link, const Source& target, const sql::RemoteWrite& write, std::string table)
      : link_(link), target_(target), write_(write), table_(std::move(table)), filled_(table_) {}

  // False if the mode leaves nothing to do.
  bool begin(const std::string& definition) {
    const std::optional<std::vector<RemoteColumn>> existing = describe();
    if (existing && write_.mode == Mode::ignore) return false;
    if (existing && write_.mode == Mode::error)
      throw Error("TABLE_OR_VIEW_ALREADY_EXISTS",
                  fmt::format("The table {} already exists in {}.", table_, target_.shown()), {},
                  "Write with the mode append, overwrite or ignore.");
    const bool truncates = existing && write_.mode == Mode::overwrite && target_.flag("truncate", false);
    const bool creates = !existing || (write_.mode == Mode::overwrite && !truncates);
    for (const sql::ColumnDefinition& column : write_.columns)
      names_.push_back(quoted_name(target_.engine, creates ? column.name : name_in(*existing, column.name)));
    const bool is_mysql = target_.engine == Engine::mysql;
    if (is_mysql && existing) check_mysql_table(write_.mode == Mode::overwrite, truncates);

    link_.is_reusable = false;  // To close it is to roll back.
    // MySQL commits at each CREATE, DROP and TRUNCATE. So a new table is filled under another name.
    if (is_mysql && creates) {
      filled_ = mysql_name().first + "rowcall_" + random_hex(8);
      replaces_ = existing.has_value();
      link_.execute(fmt::format("CREATE TABLE {} {}", filled_, definition));
    }
    link_.execute(dialect_of(target_.engine).begin);
    if (truncates) link_.execute(emptying());
    if (creates && !is_mysql && existing) link_.execute("DROP TABLE " + table_);
    if (creates && !is_mysql) link_.execute(fmt::format("CREATE TABLE {} {}", table_, definition));
    return true;
  }

  void add(const Row& row) {
    constexpr std::size_t statement_rows = 1000, statement_bytes = 1 << 20;  // SQL Server takes no more rows.
    // JDBC gives PostgreSQL a string as VARCHAR, which fits no other type.
    const bool types_strings = target_.engine == Engine::postgresql && target_.parameter("stringtype") != "unspecified";
    link_.use([&](Client& client) {
      const Quote quote = std::bind_front(&Client::quote, &client);
      pending_ += pending_.empty() ? "(" : ", (";
      for (std::size_t i = 0; i < row.size(); ++i) {
        const sql::Type& type = write_.columns[i].type;
        pending_.append(i == 0 ? "" : ", ").append(literal_of(target_.engine, row[i], type, quote));
        if (types_strings && type.is(sql::Kind::string)) pending_ += "::varchar";
      }
      pending_ += ')';
    });
    if (++rows % statement_rows == 0 || pending_.size() >= statement_bytes) send();
  }

  // All but the step that makes it last.
  void prepare() {
    send();
    if (filled_ != table_) link_.execute("COMMIT");
  }

  void commit() {
    link_.execute(filled_ == table_ ? "COMMIT"
                  : replaces_       ? fmt::format("RENAME TABLE {0} TO {1}_old, {1} TO {0}", table_, filled_)
                                    : fmt::format("RENAME TABLE {} TO {}", filled_, table_));
    link_.is_reusable = true;
  }

  // What is left over in MySQL, however the write has ended. Empty if nothing is.
  std::string tidying() const {
    return filled_ == table_ ? "" : fmt::format("DROP TABLE IF EXISTS {0}, {0}_old", filled_);
  }

  std::int64_t rows = 0;

 private:
  // As in Spark, a table that cannot be read is taken to be missing. Creating it then tells the cause.
  std::optional<std::vector<RemoteColumn>> describe() try {
    std::vector<RemoteColumn> columns;
    link_.use([&](Client& client) { columns = client.describe("SELECT * FROM " + table_); });
    return columns;
  } catch (const Error& error) {
    if (error.problem().code != "FAILED_JDBC.UNCLASSIFIED") throw;
    return std::nullopt;
  }

  std::string name_in(const std::vector<RemoteColumn>& existing, const std::string& name) const {
    auto found = std::ranges::find(existing, name, &RemoteColumn::name);
    if (found == existing.end())
      found = std::ranges::find_if(existing,
                                   [&](const RemoteColumn& each) { return equals_ignoring_case(each.name, name); });
    if (found != existing.end()) return found->name;
    throw Error("COLUMN_NOT_DEFINED_IN_TABLE",
                fmt::format("The table {} in {} has no column `{}`.", table_, target_.shown(), name));
  }

  std::string emptying() const {
    if (target_.engine == Engine::postgresql)
      return fmt::format("TRUNCATE TABLE ONLY {}{}", table_, target_.flag("cascadeTruncate", false) ? " CASCADE" : "");
    return (target_.engine == Engine::sqlserver ? "TRUNCATE TABLE " : "DELETE FROM ") + table_;
  }

  // The database with its dot, or nothing; and the table. Both are as they were written.
  std::pair<std::string, std::string> mysql_name() const {
    static const RE2 name(R"(((?:`(?:[^`]|``)+`|[^`.\s]+)\s*\.)?\s*(`(?:[^`]|``)+`|[^`.\s]+))");
    std::pair<std::string, std::string> parts;
    if (RE2::FullMatch(table_, name, &parts.first, &parts.second)) return parts;
    throw Error("INVALID_OPTION_VALUE", "A write needs the name of a table as its dbtable.");
  }

  // DELETE and RENAME stand in for TRUNCATE and DROP, and must do no more than those.
  void check_mysql_table(bool overwrites, bool truncates) {
    const auto [database, table] = mysql_name();
    std::string schema = "database()", name;
    link_.use([&](Client& client) {
      const auto literal = [&](std::string_view written) {
        return client.quote(written.starts_with('`') ? sql::name_value(sql::Lexer(written).next())
                                                     : std::string(written));
      };
      if (!database.empty()) schema = literal(trim(std::string_view(database).substr(0, database.size() - 1)));
      name = literal(table);
    });
    const auto refuse_if = [&](std::string_view rows, std::string_view cause) {
      const std::string query = "SELECT 'x' FROM information_schema." + fmt::format(fmt::runtime(rows), schema, name);
      if (!link_.texts(query, 1).empty())
        throw sql::unsupported(
            0, fmt::format("{} {} in {}, {}", overwrites ? "overwriting" : "writing", table_, target_.shown(), cause));
    };
    if (!overwrites || truncates) {
      refuse_if(
          "tables JOIN information_schema.engines USING (engine) WHERE table_schema = {} AND table_name = {} AND "
          "transactions = 'NO'",
          "whose engine has no transactions");
    }
    if (!overwrites) return;
    refuse_if("referential_constraints WHERE unique_constraint_schema = {} AND referenced_table_name = {}",
              "since a foreign key refers to it");
    refuse_if("views WHERE table_schema = {} AND table_name = {}", "which is a view");
    if (truncates)
      refuse_if("triggers WHERE event_object_schema = {} AND event_object_table = {} AND event_manipulation = 'DELETE'",
                "since it has a trigger on DELETE");
  }

  void send() {
    if (!pending_.empty())
      link_.execute(
          fmt::format("INSERT INTO {} ({}) VALUES {}", filled_, join(names_, ", "), std::exchange(pending_, {})));
  }

  Link& link_;
  const Source& target_;
  const sql::RemoteWrite& write_;
  const std::string table_;
  std::string filled_;
  bool replaces_ = false;
  std::vector<std::string> names_;
  std::string pending_;
};

// Gives whether there was a receipt.
bool commit(const RemoteWriting& writing, Link& link, Transaction& transaction, const std::string& shown) {
  Database& database = writing.lease->database;
  const std::string draft = Receipts::doubtful_draft();
  const std::optional<Row> receipt = writing.issue_receipt({shown, transaction.rows, draft});
  if (receipt) Receipts::commit(database, *receipt);
  try {
    transaction.commit();
  } catch (const Error& error) {
    if (!link.is_alive()) {
      throw Error("FAILED_JDBC.IN_DOUBT",
                  fmt::format("The write to {} was cut off as it committed, so it may have taken effect. {}", shown,
                              error.problem().message),
                  {}, "Check what the table holds before you write again.");
    }
    if (receipt) Receipts::withdraw_draft(database, draft);
    throw;
  }
  if (receipt) Receipts::settle_draft(database, draft);
  return receipt.has_value();
}

}  // namespace

bool RemoteWriting::run(const PlannedQuery& rows, const std::stop_token& stop) const {
  const std::string table(trim(target.parameter("dbtable")));
  if (table.empty() || table.starts_with('(') || !target.parameter("query").empty())
    throw Error("INVALID_OPTION_VALUE", "A write needs the name of a table as its dbtable, and takes no query.");
  const std::string definition =
      fmt::format("({}) {}", column_list(target, write.columns), target.parameter("createTableOptions"));
  const std::string shown = fmt::format("{} in {}", table, target.shown());

  // All rows are computed first, since they may come from that same table, and need that same connection.
  Connection staging(lease->database);
  const std::string staged = rows.stage(staging);
  visit.leave_seats();
  const Locks::Held turn(storage.locks, {{{"/", shown}, sql::Access::exclusive}}, stop);
  std::unique_ptr<Link> link = visit.link(target);
  Transaction transaction(*link, target, write, table);
  const Finally tidying([&] {
    link.reset();
    try {
      const Pools::Seat seat = transaction.tidying().empty() ? nullptr : storage.pools->wait_for_seat(target, stop);
      if (seat) Link(*storage.pools, seat, target, {}).execute(transaction.tidying());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the write's own outcome matters more.
    }
  });
  if (!transaction.begin(definition)) return false;
  staging.read({staged}, rows.columns(), [&](const Row& row) { return transaction.add(row), true; }, stop);
  staging.roll_back();
  transaction.prepare();
  const Locks::Held committing(storage.locks, {{all_data, sql::Access::append}}, stop);
  return commit(*this, *link, transaction, shown);
}

}  // namespace rowcall::warehouse
