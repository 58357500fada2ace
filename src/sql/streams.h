#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/catalog.h"
#include "sql/file_request.h"

// A stream is a query with *sources*, which are the things after STREAM. Each *batch* is that query over a part of each
// source. A step that must remember earlier batches keeps its *state* in a table, whose column `added` has the batch's
// number. warehouse/streams chooses the parts.
namespace rowcall::sql {

struct TableStreamOptions {
  // Which commits give rows. With `appends` the others are passed over, and with `changes` this is the change feed.
  enum class Rows { added, appends, changes };

  Rows rows = Rows::added;
  bool allows_deletes = false;
  bool allows_changes = false;
  std::optional<std::int64_t> first_version;  // Without one, the stream begins with the whole table.
  std::int64_t versions_per_batch = 1000;
};

struct StreamSource {
  std::string key;  // Two with the same key are one source.
  std::vector<Field> columns;

  FileRequest files;  // Unless there is a table.
  ObjectPtr table;
  TableStreamOptions options;
};

// What binding has found out about a statement's streams.
struct StreamShape {
  std::vector<StreamSource> sources;
  // These two are only known for a StreamStep.
  bool aggregates = false;
  std::vector<std::vector<Type>> states;
  // Of StreamStep::Verb::ask_sink: the last batch that the table has had.
  std::optional<std::int64_t> last_written;
  std::optional<std::int64_t> folder_made_micros;  // If it is a Delta folder that exists.
};

struct VersionRange {
  std::int64_t first = 0;
  std::int64_t last = -1;
  bool is_whole_table = false;  // As of `last`, which was committed at `time`.
  std::int64_t time = 0;
};

struct StreamBatch {
  struct Part {
    std::vector<Field> columns;  // As when the stream started.
    ObjectPtr files;
    VersionRange versions;
  };

  ObjectPtr query;  // A view.
  bool is_complete = false;
  std::string schemas;  // See FileRequest::schemas.
  std::int64_t number = -1;
  std::vector<Part> parts;  // For each source. Without any, the sources have no rows.
  std::string state_prefix;

  std::string state(std::size_t index) const { return state_prefix + std::to_string(index); }
};

// The warehouse's own statement.
struct StreamStep {
  enum class Verb {
    analyse,   // Gives the shape.
    count,     // The query gives one row, with the rows of each source that is a table.
    remember,  // The steps add the batch to the states.
    ask_sink   // It needs no batch.
  };

  Verb verb;
  std::shared_ptr<const StreamBatch> batch;
  Path sink;
  std::string stream_id;
};

// In the name of each file that a stream writes, this is followed by the batch's number in 12 hex digits.
std::string file_mark(std::string_view stream_id);

// Where a query is a stream, or does what only matters to one.
struct StreamMark {
  enum class Kind { source, watermark, first_rows };

  Kind kind;
  std::vector<Field> columns;
  std::vector<std::size_t> keys;  // Of `first_rows`.
};

}  // namespace rowcall::sql
