// The sources of streams, and their batches.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/streaming.h"
#include "sql/binder/table_properties.h"
#include "sql/binder/versions.h"
#include "sql/given_options.h"
#include "sql/plan/coercion.h"
#include "sql/syntax/parser.h"

namespace rowcall::sql {
namespace {

using Rows = TableStreamOptions::Rows;

BoundQuery no_rows(const std::vector<Field>& columns, Offset offset) {
  const BoundList nulls = mapped(columns, [](const Field& each) { return literal(each.type, {}); });
  return {node(logical::Select{.outputs = nulls, .where = literal(Kind::boolean, Value::of_boolean(false))}, offset),
          columns};
}

BoundQuery marked(Binder& binder, const BoundQuery& rows, StreamMark::Kind kind, std::vector<std::size_t> keys = {}) {
  const int relation = binder.new_relation();
  const Offset offset = rows.query->offset;
  const logical::Subquery from{rows.query, relation, share(StreamMark{kind, rows.columns, std::move(keys)})};
  return {node(logical::Select{exprs_of(bindings_of(rows.columns, relation, {}, offset)), node(from, offset)}, offset),
          rows.columns};
}

// A source may have gained columns since the stream started, or lacked some in an earlier version.
BoundQuery with_columns(Binder& binder, const BoundQuery& rows, const std::vector<Field>& columns) {
  const BoundFrom source = as_source(binder, rows);
  const auto value = [&](const Field& wanted) {
    const std::size_t index = index_of(rows.columns, wanted.name);
    return index < rows.columns.size() ? cast(source.columns[index].expr, wanted.type) : literal(wanted.type, {});
  };
  return {node(logical::Select{mapped(columns, value), source.from}, rows.query->offset), columns};
}

std::optional<std::int64_t> whole_number(GivenOptions& given, std::string_view name, std::int64_t least,
                                         std::int64_t latest, Offset offset) {
  const auto text = given.text(name);
  if (!text) return std::nullopt;
  const auto number = latest > 0 && equals_ignoring_case(*text, "latest") ? latest : parse_integer(trim(*text));
  if (number && *number >= least) return number;
  throw Fault(offset, "DELTA_ILLEGAL_OPTION",
              fmt::format("The option {} takes a whole number from {}, not '{}'.", name, least, printable(*text)));
}

TableStreamOptions table_options(Binder& binder, const Object& table, const Properties& written, Offset offset) {
  GivenOptions given(written, offset, "DELTA_ILLEGAL_OPTION");
  VersionReader& versions = versions_of(binder, table, offset);
  TableStreamOptions options;
  if (given.flag("skipChangeCommits", false)) options.rows = Rows::appends;
  for (const char* name : {"readChangeFeed", "readChangeData"}) {
    if (given.flag(name, false)) options.rows = Rows::changes;
  }
  options.allows_changes = given.flag("ignoreChanges", false) || options.rows != Rows::added;
  options.allows_deletes = given.flag("ignoreDeletes", false) || options.allows_changes;
  options.versions_per_batch =
      whole_number(given, "maxFilesPerTrigger", 1, 0, offset).value_or(options.versions_per_batch);
  if (given.has("startingVersion"))
    options.first_version = whole_number(given, "startingVersion", 0, versions.span(table.id).last + 1, offset);
  if (const auto time = given.text("startingTimestamp")) {
    if (options.first_version) {
      throw Fault(offset, "DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET",
                  "Give startingVersion or startingTimestamp, not both.");
    }
    const std::int64_t micros = bind_time(binder, *make_string(offset, *time));
    const VersionReader::Span span = versions.span(table.id);
    // The first past the end stands for `latest`, so a time that has not come must be told from it.
    options.first_version =
        micros > span.last_time ? span.last + 2 : std::max(versions.version_at(table.id, micros - 1) + 1, span.first);
  }
  if (!given.flag("failOnDataLoss", true))
    throw unsupported(offset, "the option failOnDataLoss set to false", "Start a new stream with startingVersion.");
  for (const char* idle :
       {"maxBytesPerTrigger", "withEventTimeOrder", "checkpointLocation", "mergeSchema", "header", "inferSchema"})
    given.text(idle);
  given.refuse_the_rest("stream's");
  return options;
}

StreamSource table_source(Binder& binder, const ObjectPtr& table, const From::Table& given) {
  const Offset offset = given.name.offset;
  if (given.as_of.value)
    throw Fault(offset, "DELTA_UNSUPPORTED_TIME_TRAVEL_STREAMING", "A stream cannot read an earlier version.");
  if (table->id.empty() || table->kind != ObjectKind::table || table->refresh == Object::Refresh::materialized) {
    throw unsupported(offset, fmt::format("a stream from {}, which is no Delta table", quoted_name(table->path)),
                      "Stream from the tables that it reads.");
  }
  StreamSource source{.key = fmt::format("{} {}", table->path, given.options),
                      .columns = fields_of(table->columns),
                      .table = table,
                      .options = table_options(binder, *table, given.options, offset)};
  if (source.columns.empty()) scan(binder, table, {}, offset);  // This refuses it.
  if (source.options.rows != Rows::changes) return source;
  if (!is_on(*table, "delta.enableChangeDataFeed")) {
    throw Fault(offset, "DELTA_MISSING_CHANGE_DATA",
                fmt::format("{} does not record its change data.", quoted_name(table->path)),
                "Set the table property delta.enableChangeDataFeed to true.");
  }
  source.columns = feed_columns(*table);
  return source;
}

BoundQuery table_rows(Binder& binder, const StreamSource& source, const VersionRange& range, Offset offset) {
  if (!range.is_whole_table)
    return rows_of_versions(binder, source.table, range.first, range.last, source.options.rows, offset);
  const AsOf version{make_literal(offset, Kind::int64, Value::of_integer(range.last))};
  const TableVersion whole = bind_version(binder, source.table, version);
  if (source.options.rows != Rows::changes) return whole.rows;
  const BoundFrom rows = as_source(binder, whole.rows);
  BoundList outputs = exprs_of(rows.columns);
  outputs.insert(outputs.end(), {string_literal("insert"), literal(Kind::int64, Value::of_integer(range.last)),
                                 literal(Kind::timestamp, Value::of_integer(range.time))});
  return {node(logical::Select{outputs, rows.from}, offset), feed_columns(*whole.table)};
}

StreamSource file_source(Binder& binder, const From& given) {
  const Path name = lower_case(binder.parts(std::get<From::Function>(given.source).name));
  const bool is_function = name == Path{"read_files"};
  if (!is_function && name != Path{"load_files"})
    throw unsupported(given.offset, fmt::format("a stream from {}", join(name, ".")), "Read files, or a table.");
  FileRequest request = is_function ? read_files_request(binder, given) : frame_files_request(binder, given);
  const auto format = request.options.find("format");
  const bool is_loader =
      is_function || (format != request.options.end() && equals_ignoring_case(format->second, "cloudFiles"));
  request.stream = is_loader ? FileRequest::Stream::auto_loader : FileRequest::Stream::files;
  if (is_function && binder.batch != nullptr) request.schemas = binder.batch->schemas;
  return {.key = fmt::format("{} {}", request.path, request.options), .files = as_of_session(std::move(request))};
}

// Notes the source, and gives its part of the batch, if there is one.
BoundQuery source_rows(Binder& binder, StreamSource source, Offset offset) {
  std::vector<StreamSource>& sources = binder.plan.streams.sources;
  const auto index =
      static_cast<std::size_t>(std::ranges::find(sources, source.key, &StreamSource::key) - sources.begin());
  const StreamBatch::Part* part =
      binder.batch != nullptr && !binder.batch->parts.empty() ? &binder.batch->parts.at(index) : nullptr;
  if (part != nullptr) {
    source.columns = part->columns;
  } else if (!source.table) {
    source.columns = fields_of(find_files(binder, source.files, offset).table->columns);
  }
  if (index == sources.size()) sources.push_back(source);
  if (part != nullptr && part->files)
    return with_columns(binder, whole_table(binder, part->files, offset), source.columns);
  if (part == nullptr || part->versions.last < part->versions.first) return no_rows(source.columns, offset);
  return with_columns(binder, table_rows(binder, source, part->versions, offset), source.columns);
}

struct BoundBatch {
  StatefulQuery stateful;
  std::vector<Field> columns;
  std::vector<StreamSource> sources;
};

BoundBatch bind_batch(Binder& binder, const StreamBatch& batch, Offset offset) {
  binder.is_for_one_run = true;
  const Temporarily others(binder.plan.streams, {});
  const Temporarily current(binder.batch, &batch);
  const BoundQuery rows = view_query(binder, *batch.query, offset);
  if (binder.plan.streams.sources.empty())
    throw Fault(offset, "WRITE_STREAM_NOT_ALLOWED", "writeStream can only be called on a streaming DataFrame.");
  return {with_state(binder, rows.query, batch), rows.columns, binder.plan.streams.sources};
}

const Query& query_in(const Expression& given) {
  if (!given.query) throw wrong_argument_count(given.offset, "A query in brackets must stand here.");
  return *given.query;
}

BoundQuery files_state(Binder& binder, const From::Function& given) {
  const Offset offset = given.name.offset;
  if (given.arguments.size() != 1)
    throw wrong_argument_count(offset, "cloud_files_state takes a checkpoint's path, or TABLE and a table's name.");
  const Expression& argument = *given.arguments[0];
  FileRequest request{FileRequest::Reader::checkpoint};
  const bool is_table = argument.form == Expression::Form::function && argument.operands.size() == 1 &&
                        equals_ignoring_case(argument.name.pieces[0].text, "table");
  if (!is_table) {
    request.path = bind_constant(binder, argument, Kind::string, "A checkpoint's path").text;
  } else {
    const ObjectPtr table = binder.table_or_view(argument.operands[0]->name, Access::read);
    if (table->refresh != Object::Refresh::streaming)
      throw Fault(offset, "EXPECT_STREAMING_TABLE", fmt::format("{} is no streaming table.", quoted_name(table->path)));
    request.schemas = checkpoint_key(*table);
  }
  return whole_table(binder, find_files(binder, request, offset).table, offset);
}

void ask_sink(Binder& binder, const StreamStep& step) try {
  binder.is_for_one_run = true;
  const Name name{mapped(step.sink, [](const std::string& part) { return Name::Piece{part}; })};
  const ObjectPtr table = binder.table_or_view(name, Access::read);
  if (table->kind != ObjectKind::table || table->id.empty()) return;
  binder.plan.streams.last_written = versions_of(binder, *table, 0).transaction(table->id, step.stream_id);
  if (table->snapshot) binder.plan.streams.folder_made_micros = table->created_micros;
} catch (const Fault&) {  // NOLINT(bugprone-empty-catch): it is not there yet. Of any other fault, the write will tell.
}

}  // namespace

std::string file_mark(std::string_view stream_id) { return sha256_hex(stream_id).substr(0, 20); }

BoundFrom bind_stream(Binder& binder, const From& given) {
  binder.is_for_one_run = true;
  const auto* named = std::get_if<From::Table>(&given.source);
  if (named == nullptr && !std::holds_alternative<From::Function>(given.source))
    throw Fault(given.offset, "PARSE_SYNTAX_ERROR", "A table or read_files must follow STREAM.");
  const ObjectPtr table = named != nullptr ? binder.table_or_view(named->name, Access::read) : nullptr;
  if (table && table->kind == ObjectKind::view && table->path.size() == 1) {
    const std::size_t earlier = binder.stream_uses;
    BoundFrom rows = bind_from(binder, {given.source, given.offset, given.alias}, nullptr);
    if (binder.stream_uses > earlier) return rows;
  }
  ++binder.stream_uses;
  BoundQuery rows =
      source_rows(binder, table ? table_source(binder, table, *named) : file_source(binder, given), given.offset);
  rows = marked(binder, rows, StreamMark::Kind::source);
  const Path qualifier = !given.alias.name.empty() ? Path{to_lower(given.alias.name)} : table ? table->path : Path{};
  if (!given.alias.columns.empty()) throw unsupported(given.offset, "column aliases after STREAM");
  BoundFrom source = as_source(binder, rows, qualifier);
  source.columns.back().is_hidden = !table;  // _metadata
  return source;
}

std::optional<BoundQuery> stream_function(Binder& binder, const std::string& name, const From::Function& given) {
  if (name == "cloud_files_state") return files_state(binder, given);
  const std::vector<ExpressionPtr>& arguments = given.arguments;
  const Offset offset = given.name.offset;
  const auto number = [&](const ExpressionPtr& each) {
    return bind_constant(binder, *each, Kind::int64, "It").int64();
  };
  if (name == "__rowcall_batch" && arguments.size() == 2) {
    const std::string stream = bind_constant(binder, *arguments[0], Kind::string, "A stream").text;
    const StreamBatch* batch = binder.catalog.batch(stream, number(arguments[1]));
    if (batch == nullptr) throw unsupported(offset, "a stream here");
    const BoundBatch bound = bind_batch(binder, *batch, offset);
    return batch->number < 0 ? no_rows(bound.columns, offset) : BoundQuery{bound.stateful.query, bound.columns};
  }
  if (name == "__rowcall_is_streaming" && arguments.size() == 1) {
    const Temporarily others(binder.plan.streams, {});
    bind_query(binder, query_in(*arguments[0]));
    const BoundPtr answer = literal(Kind::boolean, Value::of_boolean(!binder.plan.streams.sources.empty()));
    return BoundQuery{node(logical::Select{{answer}}, offset), {{"is_streaming", Kind::boolean}}};
  }
  if (name == "__rowcall_watermarked" && arguments.size() == 1)
    return marked(binder, bind_query(binder, query_in(*arguments[0])), StreamMark::Kind::watermark);
  if (name != "__rowcall_first_rows" || arguments.empty()) return std::nullopt;
  const BoundQuery rows = bind_query(binder, query_in(*arguments[0]));
  std::vector<std::size_t> keys;
  for (const ExpressionPtr& each : std::span(arguments).subspan(1)) {
    if (keys.emplace_back(number(each)) >= rows.columns.size()) throw wrong_argument_count(offset, "No such column.");
  }
  return marked(binder, rows, StreamMark::Kind::first_rows, std::move(keys));
}

void bind_statement(Binder& binder, const StreamStep& step) {
  if (step.verb == StreamStep::Verb::ask_sink) return ask_sink(binder, step);
  BoundBatch bound = bind_batch(binder, *step.batch, binder.offset);
  Plan& plan = binder.plan;
  if (step.verb == StreamStep::Verb::analyse) {
    plan.streams = {std::move(bound.sources), bound.stateful.aggregates, std::move(bound.stateful.states)};
  } else if (step.verb == StreamStep::Verb::remember) {
    for (logical::Insert& addition : bound.stateful.additions) binder.step(std::move(addition));
  } else {
    logical::Select counts;
    for (std::size_t i = 0; i < bound.sources.size(); ++i) {
      const VersionRange& range = step.batch->parts[i].versions;
      const BoundQuery rows = range.last < range.first ? no_rows(bound.sources[i].columns, 0)
                                                       : table_rows(binder, bound.sources[i], range, 0);
      const logical::Select count{{native(0, Kind::int64, "count(*)", {})}, as_source(binder, rows).from};
      counts.outputs.push_back(subquery(node(count, 0)));
      plan.columns.push_back({"rows", Kind::int64});
    }
    plan.query = node(std::move(counts), 0);
  }
}

}  // namespace rowcall::sql
