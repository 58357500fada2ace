#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/table.h"

// Arrow's C data interface.
struct ArrowSchema;
struct ArrowArray;

namespace rowcall::warehouse {

// A parameter's value: `text` cast to `type`. Task parameters and widgets are strings.
struct Argument {
  std::optional<std::string> text;  // Nothing for NULL.
  std::string type = "STRING";
};

// Databricks SQL: any number of statements.
struct Script {
  std::string text;
  Place origin{"", 1, 1};  // Where `text` begins, so that errors point into the user's file.
  std::map<std::string, Argument, std::less<>> named;
  std::vector<Argument> positional;
};

// Fetching stops here, and the table says that it was cut.
struct RowLimit {
  std::size_t rows;
  std::size_t bytes;
};

// Takes a query's result as Arrow, batch by batch. The session releases each structure that was not moved from.
// Names, time zones and the type VOID are only in the columns: Arrow's schema gives just the layout.
struct ArrowSink {
  std::function<void(const std::vector<Column>&, ArrowSchema&)> begin;
  std::function<void(ArrowArray&)> batch;
};

// Takes a script's result in the layout of `ArrowSink`. Each query begins anew. One that does not
// reach `end` has failed, and the script may still go on.
struct ResultSink {
  std::function<void(const std::vector<Column>&)> begin;
  std::function<bool(const ArrowArray&)> batch;  // Gives whether it wants more.
  std::function<void()> end = [] {};
};

// An array that the caller made, with no offsets at any depth, in the layout that `ArrowSink` gets for its type.
using ArrowBatch = std::shared_ptr<const ArrowArray>;

// A function that the session's caller computes, a batch of rows at a time.
struct UserFunction {
  std::string name;
  std::string shown_name;  // In the names of columns.
  std::string returns;
  bool is_deterministic = true;
  bool is_aggregate = false;
  // Each item is a struct of one call's arguments, or for an aggregate an array of a group's. A field's name is its
  // argument's, or else its position; a call with no arguments has one field named "-". Gives a result for each
  // item. It is called from several threads while a statement runs, and may throw Error.
  std::function<ArrowBatch(const std::string& item_type, const ArrowSchema&, const ArrowArray& items)> compute;
};

// What a script has to say beside its result.
struct Remarks {
  // Of the rows that its last statement changed, if that counts them: num_affected_rows and so on.
  std::vector<std::pair<std::string, std::int64_t>> counts;
  std::vector<std::string> notes;
  bool only_queries = false;  // With any parameters, so its text can change nothing. And none read the history of runs.
  std::vector<std::string> stream_lines;  // For each batch of a streaming table.

  // One row, if there are counts.
  std::optional<Table> counts_table() const;
};

class SessionStreams;

// One connection, with its own current catalog and schema, variables and temporary views, for one thread at a time.
// Every call throws Error with Spark's error class and the user's place; after a stop request, with code CANCELED.
class Session {
 public:
  virtual ~Session() = default;

  // Runs the statements in order, each in its own transaction, and returns the last query's result.
  virtual std::optional<Table> execute(const Script& script, RowLimit limit, std::stop_token stop) = 0;
  // The same, for a result of any size.
  virtual void stream(const Script& script, const ResultSink& sink, std::stop_token stop) = 0;
  // Of the last call of either.
  virtual Remarks remarks() const { return {}; }

  // For one statement: a query's columns without running it, or nothing if it is not a query.
  virtual std::optional<std::vector<Column>> describe(const Script& script) = 0;
  // Runs one query.
  virtual void fetch_arrow(const Script& script, const ArrowSink& sink, std::stop_token stop) = 0;

  // A temporary, read-only table. Each batch is a struct of the columns.
  virtual void register_rows(const std::string& name, const std::vector<Column>& columns,
                             const std::vector<ArrowBatch>& batches);
  // A temporary function, which takes the place of any other of its name.
  virtual void register_function(const UserFunction& function);
  // Views that read the rows keep them.
  virtual void unregister_rows(const std::string& /*name*/) {}
  // Null on a cluster, which runs streams itself.
  virtual SessionStreams* streams() { return nullptr; }
};

}  // namespace rowcall::warehouse
