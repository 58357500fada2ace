#include "warehouse/streams/file_schema.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/evolution.h"
#include "sql/syntax/parse.h"
#include "warehouse/files/formats.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/journal/track.h"

namespace rowcall::warehouse {
namespace {

using sql::Field;
using sql::Kind;
using sql::Type;
using Evolution = FileStreamOptions::Evolution;
using Format = FileOptions::Format;

constexpr std::size_t sampled_files_max = 1000;
constexpr std::int64_t sampled_bytes_max = std::int64_t{50} << 30;

Json json_of(const std::vector<Field>& fields) {
  Json json = Json::array();
  for (const Field& field : fields) json.push_back({{"name", field.name}, {"type", to_string(field.type)}});
  return json;
}

std::vector<Field> fields_in(const Json& json) {
  std::vector<Field> fields;
  for (const Json& each : json)
    fields.push_back({each.at("name"), sql::parse_type(each.at("type").get<std::string>(), 0)});
  return fields;
}

// Finds what `seen` has beyond `known`, and adds it.
struct Growth {
  void add(std::vector<Field>& known, const std::vector<Field>& seen, const std::string& parent) {
    for (const Field& field : seen) {
      const std::size_t index = index_of(known, field.name);
      if (index < known.size()) {
        add(known[index].type, field.type, parent + known[index].name);
      } else {
        names.push_back(parent + known.emplace_back(field).name);
      }
    }
  }

  void add(Type& known, const Type& seen, const std::string& path) {
    if (std::ranges::any_of(hints,
                            [&](const sql::Hint& hint) { return equals_ignoring_case(join(hint.first, "."), path); }))
      return;
    if (known.kind() == seen.kind() && known.is_nested()) {
      std::vector<Field> fields = known.fields();
      if (known.is(Kind::structure)) add(fields, seen.fields(), path + ".");
      if (known.is(Kind::array)) add(fields[0].type, seen.child(0), path + ".element");
      known = Type::nested(known.kind(), std::move(fields));
    } else if (widens && known != seen && !known.is_nested() && !seen.is_nested() && sql::widens(known, seen)) {
      known = seen;
      names.push_back(path);
    }
  }

  const std::vector<sql::Hint>& hints;
  bool widens;
  std::vector<std::string> names;
};

// Of names that differ only in case, the first is a column, and the others are rescued.
std::vector<Field> without_twins(const std::vector<Field>& fields) {
  std::vector<Field> kept;
  for (const Field& field : fields) {
    if (index_of(kept, field.name) == kept.size()) kept.push_back(field);
  }
  return kept;
}

// Or a file's own values of the column would be lost.
void check_all_have(const std::vector<DataFile>& files, const std::string& partition) {
  const auto is_it = [&](const auto& each) { return equals_ignoring_case(each.first, partition); };
  for (const DataFile& file : files) {
    if (std::ranges::any_of(file.partitions, is_it)) continue;
    throw Error("CONFLICTING_PARTITION_COLUMN_NAMES",
                fmt::format("Other new files have the column {} in a folder's name, and {} has not.", partition,
                            file.location.shown()),
                {}, "Move it. To read the column from the files, set cloudFiles.partitionColumns to ''.");
  }
}

}  // namespace

std::vector<DataFile> list_source(const StreamContext& context, const FileStreamOptions& options,
                                  FileOptions::Skips skips) {
  check_may_reach(options.request.path, context.options.reaches_local_files);
  FileOptions listing = options.files;
  listing.skips = std::move(skips);
  return (options.is_auto_loader() ? list_files : list_frame_files)(context.locations(), options.request, listing);
}

FileStreamOptions stream_options(const StreamContext& context, const sql::FileRequest& request) {
  FileStreamOptions options(request);
  if (options.files.format != Format::unknown) return options;
  const std::vector<DataFile> files = list_source(context, options);
  if (!files.empty()) return FileStreamOptions(request, format_by_extension(files[0].location.shown()));
  throw Error("CF_MISSING_SOURCE_FORMAT", fmt::format("{} holds no file to take the format from.", request.path), {},
              "Give the option format.");
}

void keep_complete(const StreamContext& context, const FileStreamOptions& options, std::vector<DataFile>& files) {
  const KnownFiles known{.is_own = [track = context.options.track](const fs::path& file) {
    return track != nullptr && track->journal().has_written(file);
  }};
  sql::FoundFiles found;
  keep_new_and_complete(files, options.request, known, found, context.stop);
  if (!found.unfinished.empty())
    context.notes.push_back(fmt::format("{} is still being written, and waits for a later batch", found.unfinished[0]));
}

FileSchema::FileSchema(const StreamContext& context, const FileStreamOptions& options) : options_(options) {
  const FileOptions& files = options.files;
  const bool is_fixed = files.format == Format::text || files.format == Format::binary;
  if (files.schema && (options.is_auto_loader() || options.has_all_columns)) {
    columns_.stored = *files.schema;
  } else if (!options.is_auto_loader()) {
    if (!files.schema && !is_fixed && !options.may_infer) {
      throw Error("ILLEGAL_STREAM_WITHOUT_SCHEMA",
                  "Schema must be specified when creating a streaming source DataFrame.", {},
                  "Give .schema(...), or use Auto Loader.");
    }
    columns_ = inferred(context, list_source(context, options));
  } else {
    const bool is_sql = options.request.reader == sql::FileRequest::Reader::read_files;
    if (!options.request.schemas.empty()) {
      location_.emplace(options.request.schemas);
    } else if (!options.schema_location.empty() && !is_sql) {
      location_.emplace(context, options.schema_location,
                        context.options.read_only ? Locations::Use::read : Locations::Use::write);
    } else if (!is_fixed && !is_sql) {
      throw Error("CF_MISSING_SCHEMA_LOCATION",
                  "To infer a schema, Auto Loader needs the option cloudFiles.schemaLocation.");
    }
    if (!read_latest(context)) {
      columns_ = sampled(context);
      if (location_ && !context.options.read_only && !write(context, 0, columns_)) read_latest(context);
    }
    apply_hints(columns_, files.hints);
  }
  if (columns_.stored.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA",
                fmt::format("{} holds no data to take the columns from.", options.request.path), {},
                "Give the reader a schema.");
  }
  if (!options.partition_columns) return;
  // With a given schema, they are among its columns.
  std::erase_if(columns_.partitions, [&](const Field& each) {
    return std::ranges::none_of(*options.partition_columns, std::bind_front(equals_ignoring_case, each.name));
  });
  for (const std::string& name : files.schema ? std::vector<std::string>() : *options.partition_columns) {
    if (index_of(columns_.partitions, name) == columns_.partitions.size())
      columns_.partitions.push_back({name, Kind::string});
    std::erase_if(columns_.stored, [&](const Field& each) { return equals_ignoring_case(each.name, name); });
  }
}

FileColumns FileSchema::inferred(const StreamContext& context, std::vector<DataFile> files) const {
  FileOptions options = options_.files;
  options.hints.clear();
  if (options_.is_auto_loader()) options.schema.reset();
  for (DataFile& file : files) {
    std::erase_if(file.partitions, [&](const auto& partition) {
      return options_.partition_columns &&
             std::ranges::none_of(*options_.partition_columns, std::bind_front(equals_ignoring_case, partition.first));
    });
  }
  return columns_of_files(context.storage.parquet_engine, options, std::move(files), context.stop);
}

FileColumns FileSchema::sampled(const StreamContext& context) const {
  std::vector<DataFile> files = list_source(context, options_);
  std::ranges::stable_sort(files, std::greater(), [](const DataFile& file) { return file.entry.modified_time; });
  std::size_t count = 0;
  for (std::int64_t bytes = 0; count < std::min(files.size(), sampled_files_max) && bytes < sampled_bytes_max; ++count)
    bytes += files[count].entry.size;
  files.erase(files.begin() + static_cast<std::ptrdiff_t>(count), files.end());
  std::ranges::reverse(files);
  keep_complete(context, options_, files);
  FileColumns found = inferred(context, std::move(files));
  found.stored = without_twins(found.stored);
  if (!options_.files.infers_types) {
    for (Field& partition : found.partitions) partition.type = Kind::string;
  }
  if (!found.stored.empty() || !options_.files.hints.empty()) return found;
  throw Error("CF_EMPTY_DIR_FOR_SCHEMA_INFERENCE",
              fmt::format("{} holds no data to take the columns from.", options_.request.path), {},
              "Give the reader a schema, or schemaHints.");
}

bool FileSchema::read_latest(const StreamContext& context) {
  std::int64_t latest = -1;
  for (const std::string& name : location_ ? location_->list(context, "_schemas") : std::vector<std::string>())
    latest = std::max(latest, parse_integer(name).value_or(-1));
  if (latest < 0) return false;
  version_ = latest;
  try {
    const Json json = Json::parse(location_->read(context, fmt::format("_schemas/{}", latest)).value_or(""));
    columns_ = {fields_in(json.at("columns")), fields_in(json.at("partitions"))};
    return true;
  } catch (const Json::exception&) {
    throw Error("UNSUPPORTED_FEATURE",
                fmt::format("The schemas in {} are not Rowcall's, or are damaged.", location_->shown()), {},
                "Give the stream another schemaLocation.");
  }
}

bool FileSchema::write(const StreamContext& context, std::int64_t version, const FileColumns& columns) const {
  const Json json{{"columns", json_of(columns.stored)}, {"partitions", json_of(columns.partitions)}};
  return location_->write(context, fmt::format("_schemas/{}", version), to_text(json) + "\n", false);
}

sql::ObjectPtr FileSchema::table(const StreamContext& context, std::vector<DataFile> files,
                                 bool keeps_bad_records) const {
  FileColumns columns = columns_;
  for (DataFile& file : files) {
    // A given schema does not say which of its columns are partitions.
    for (const auto& [name, value] : file.partitions) {
      const std::size_t index = index_of(columns.stored, name);
      const bool is_named =
          !options_.partition_columns ||
          std::ranges::any_of(*options_.partition_columns, std::bind_front(equals_ignoring_case, name));
      if (!options_.files.schema || index == columns.stored.size() || !is_named) continue;
      columns.partitions.push_back(columns.stored[index]);
      columns.stored.erase(columns.stored.begin() + static_cast<std::ptrdiff_t>(index));
    }
    std::erase_if(file.partitions, [&](const auto& each) {
      return index_of(columns.partitions, each.first) == columns.partitions.size();
    });
  }
  for (const Field& column : std::span(columns.partitions).subspan(columns_.partitions.size()))
    check_all_have(files, column.name);
  check_may_reach(options_.files.bad_records_path, context.options.reaches_local_files);
  FileOptions options = options_.files;
  if (!keeps_bad_records) options.bad_records_path.clear();
  return table_of_files(context.storage.parquet_engine, context.locations(), options_.request, std::move(options),
                        std::move(files), std::move(columns), context.stop);
}

void FileSchema::check_fits(const StreamContext& context, const std::vector<DataFile>& files) const {
  // Without a header, the columns of a given schema have other names than those of the files.
  const bool has_names = options_.files.format != Format::csv || options_.files.has_header || !options_.files.schema;
  if (options_.evolution < Evolution::fail || files.empty() || !has_names) return;
  FileColumns grown = columns_;
  Growth growth{options_.files.hints, options_.evolution == Evolution::widen};
  const auto add = [&](std::vector<DataFile> some) {
    std::vector<Field> seen = inferred(context, std::move(some)).stored;
    std::erase_if(seen, [&](const Field& each) {
      return index_of(columns_.partitions, each.name) < columns_.partitions.size() ||
             each.name == options_.files.corrupt_column;
    });
    growth.add(grown.stored, seen, "");
  };
  try {
    add(files);
  } catch (const Error& error) {
    if (error.problem().code != "CANNOT_MERGE_SCHEMAS") throw;
    for (const DataFile& file : files) add({file});  // What does not fit is rescued.
  }
  if (growth.names.empty()) return;
  const bool evolves = options_.evolution >= Evolution::add && location_;
  Problem problem{
      options_.files.format == Format::json ? "UNKNOWN_FIELD_EXCEPTION.NEW_FIELDS_IN_RECORD_WITH_FILE_PATH"
                                            : "UNKNOWN_FIELD_EXCEPTION.NEW_FIELDS_IN_FILE",
      fmt::format("Encountered unknown fields during parsing: [{}], which can be fixed by an automatic retry: {}",
                  join(growth.names, ", "), evolves),
      {},
      "Add them to the schema or its hints, or remove their files."};
  if (!evolves) throw Error(std::move(problem));
  write(context, version_ + 1, grown);
  problem.hint =
      "The schema has them now, so the next start reads these files. Give the task a retry, and the writer "
      "mergeSchema.";
  throw SchemaHasGrown(std::move(problem));
}

}  // namespace rowcall::warehouse
