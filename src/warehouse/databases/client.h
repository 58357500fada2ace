#pragma once

#include <memory>

#include "sql/values/value.h"
#include "warehouse/databases/source.h"

// One connection to another database, through that database's own library.
namespace rowcall::warehouse {

struct RemoteColumn {
  // Which tests the database can be given, in that it keeps every row that Spark would.
  enum class Tests {
    none,
    ascii_equality,  // Other text might not fit the column's character set.
    equality,        // It may keep more rows, as where case is ignored.
    bytes,           // The same, and any other test under COLLATE "C".
    all,
  };

  std::string name;
  sql::Type type = sql::Kind::string;
  Tests tests = Tests::none;
  sql::Int128 slack = 0;         // How far the database's value may lie from the one that is read, in that one's units.
  bool makes_nulls = false;      // Some of its values are read as NULL.
  std::string selected = "{0}";  // What is asked for, around its name.
  unsigned wire = 0;             // The client's own. With 0 it reads text.
  std::string unreadable;        // Its type, if no Spark type stands for that.
};

// For one thread at a time. Every call throws Error, whose message need not name the database.
class Client {
 public:
  virtual ~Client() = default;

  virtual void execute(const std::string& statement) = 0;
  // Takes SELECT * FROM, and a table or a subquery.
  virtual std::vector<RemoteColumn> describe(const std::string& query) = 0;
  // The columns outlive the reading. Until `next` has given false, nothing else may be called but `interrupt`.
  virtual void open(const std::string& query, const std::vector<RemoteColumn>& columns) = 0;
  // The row has a value for each column.
  virtual bool next(std::vector<sql::Value>& row) = 0;
  virtual std::string quote(std::string_view text) = 0;
  virtual bool is_alive() = 0;
  // From any thread. It ends what the database is doing, and the client is of no more use.
  virtual void interrupt() noexcept = 0;
};

std::unique_ptr<Client> connect_postgresql(const Source& source);
std::unique_ptr<Client> connect_mysql(const Source& source);
std::unique_ptr<Client> connect_sqlite(const Source& source);
std::unique_ptr<Client> connect_sqlserver(const Source& source);

}  // namespace rowcall::warehouse
