#include "warehouse/streams/file_options.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/text_values.h"
#include "sql/given_options.h"

namespace rowcall::warehouse {
namespace {

using Evolution = FileStreamOptions::Evolution;
using Cleaning = FileStreamOptions::Cleaning;
using Unit = std::pair<std::string_view, std::int64_t>;

constexpr Millis hour = 3'600'000, day = 24 * hour;
constexpr auto time_units = std::to_array<Unit>({{"ms millisecond milliseconds", 1},
                                                 {"s second seconds", 1000},
                                                 {"m min minute minutes", 60'000},
                                                 {"h hour hours", hour},
                                                 {"d day days", day},
                                                 {"week weeks", 7 * day},
                                                 {"month months", 31 * day}});
constexpr auto byte_units = std::to_array<Unit>(
    {{"b", 1}, {"k kb", 1 << 10}, {"m mb", 1 << 20}, {"g gb", 1 << 30}, {"t tb", std::int64_t{1} << 40}});
constexpr auto no_units = std::to_array<Unit>({{"", 1}});

// They say how a cloud tells of new files. Here the folder is listed.
constexpr std::string_view notification_options =
    "useNotifications useManagedFileEvents backfillInterval useIncrementalListing maxFileAge fetchParallelism "
    "pathRewrites region queueUrl queueName connectionString clientId clientSecret resourceGroup subscriptionId "
    "tenantId "
    "awsAccessKey awsSecretKey roleArn roleExternalId roleSessionName stsEndpoint projectId client clientEmail "
    "privateKey "
    "privateKeyId subscription listOnStart";

class Given : public sql::GivenOptions {
 public:
  explicit Given(sql::Properties options) : GivenOptions(std::move(options), 0, "INVALID_OPTION_VALUE") {}

  // A number from `least`, and perhaps a unit.
  std::optional<std::int64_t> amount(const std::string& name, std::span<const Unit> units, std::int64_t least) {
    const auto written = text(name);
    if (!written) return std::nullopt;
    const std::string lower = to_lower(*written);
    const std::string_view value = trim(std::string_view(lower).substr(lower.starts_with("interval ") ? 9 : 0));
    const std::size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
    const std::string unit(trim(value.substr(digits)));
    const auto number = parse_integer(value.substr(0, digits));
    for (const auto& [names, factor] : units) {
      if (number >= least && (unit.empty() || std::ranges::count(split(names, ' '), unit) > 0))
        return std::min(*number, INT64_MAX / 4 / factor) * factor;
    }
    throw Error("INVALID_OPTION_VALUE", fmt::format("Cannot use '{}' for the option {}.", printable(*written), name));
  }

  std::optional<Millis> time(const char* name, const std::string& zone) {
    const auto written = text(name);
    if (!written) return std::nullopt;
    if (const auto value = sql::value_of(*written, sql::Kind::timestamp, {.zone = &TimeZone::named(zone)}))
      return value->int64() / 1000;
    throw Error("INVALID_OPTION_VALUE",
                fmt::format("The option {} takes a time, not '{}'.", name, printable(*written)));
  }
};

void read_cleaning(Given& given, const std::string& prefix, FileStreamOptions& options) {
  const std::string name = prefix + "cleanSource";
  const std::string how = given.choice(name, "off delete move").value_or("off");
  options.cleaning = how == "off" ? Cleaning::off : how == "delete" ? Cleaning::remove : Cleaning::move;
  options.archive = given.text(name + ".moveDestination").value_or("");
  options.retention = given.amount(name + ".retentionDuration", time_units, 0).value_or(30 * day);
  given.text(name + ".waitForCompletion");
  if (options.cleaning == Cleaning::remove && options.retention <= 7 * day)
    throw Error("INVALID_OPTION_VALUE",
                fmt::format("To delete files, {}.retentionDuration must be over 7 days.", name));
}

void read_evolution(Given& given, const std::string& prefix, FileStreamOptions& options, sql::Properties& passed) {
  const bool has_schema = given.has("schema");
  const std::string mode = given
                               .choice(prefix + "schemaEvolutionMode",
                                       "none rescue failonnewcolumns addnewcolumns addnewcolumnswithtypewidening")
                               .value_or(has_schema ? "none" : "addnewcolumns");
  options.evolution = mode == "none"               ? Evolution::none
                      : mode == "rescue"           ? Evolution::rescue
                      : mode == "failonnewcolumns" ? Evolution::fail
                      : mode == "addnewcolumns"    ? Evolution::add
                                                   : Evolution::widen;
  if (has_schema && options.evolution >= Evolution::add) {
    throw Error("CF_ADD_NEW_NOT_SUPPORTED", "The schemaEvolutionMode addNewColumns cannot go with a given schema.", {},
                "Give the types in schemaHints.");
  }
  const bool rescues = options.evolution == Evolution::rescue || (!has_schema && options.evolution != Evolution::none);
  passed["schemaEvolutionMode"] = rescues ? "rescue" : "none";
  if (const auto hints = given.text(prefix + "schemaHints"); hints && !has_schema) passed["schemaHints"] = *hints;
}

// In SQL the names have no prefix, and two have other defaults.
void read_auto_loader(Given& given, bool is_sql, FileStreamOptions& options, sql::Properties& passed) {
  const std::string prefix = is_sql ? "" : "cloudFiles.";
  if (!is_sql) given.text("format");
  const auto format = given.text(prefix + "format");
  if (!format && !is_sql) throw Error("CF_MISSING_SOURCE_FORMAT", "The stream needs the option cloudFiles.format.");
  if (format) passed["format"] = *format;
  read_evolution(given, prefix, options, passed);
  passed["inferColumnTypes"] = given.flag(prefix + "inferColumnTypes", is_sql) ? "true" : "false";
  passed["mergeSchema"] = "true";
  if (const auto name = given.text(prefix + "rescuedDataColumn")) passed["rescuedDataColumn"] = *name;
  options.schema_location = given.text(prefix + "schemaLocation").value_or("");
  if (const auto names = given.text(prefix + "partitionColumns")) {
    options.partition_columns.emplace();
    for (const std::string& name : split(*names, ',')) {
      if (!trim(name).empty()) options.partition_columns->emplace_back(trim(name));
    }
  }
  options.includes_existing = given.flag(prefix + "includeExistingFiles", true);
  options.allows_overwrites = given.flag(prefix + "allowOverwrites", false);
  options.files_per_batch = given.amount(prefix + "maxFilesPerTrigger", no_units, 1).value_or(1000);
  options.bytes_per_batch = given.amount(prefix + "maxBytesPerTrigger", byte_units, 1).value_or(INT64_MAX);
  options.modified_after = given.time("modifiedAfter", options.request.time_zone).value_or(INT64_MIN);
  options.modified_before = given.time("modifiedBefore", options.request.time_zone).value_or(INT64_MAX);
  read_cleaning(given, prefix, options);
  for (const std::string& name : split(notification_options, ' ')) given.text(prefix + name);
  // Auto Loader has options of its own for these.
  for (const char* name :
       {"inferSchema", "mergeSchema", "maxFilesPerTrigger", "maxBytesPerTrigger", "databricks.serviceCredential"})
    given.text(name);
}

void read_file_source(Given& given, FileStreamOptions& options) {
  options.files_per_batch = given.amount("maxFilesPerTrigger", no_units, 1).value_or(INT64_MAX);
  options.bytes_per_batch = given.amount("maxBytesPerTrigger", byte_units, 1).value_or(INT64_MAX);
  options.takes_latest_first = given.flag("latestFirst", false);
  options.knows_by_name = given.flag("fileNameOnly", false);
  options.oldest_age = given.amount("maxFileAge", time_units, 0).value_or(7 * day);
  if (options.takes_latest_first && std::min(options.files_per_batch, options.bytes_per_batch) < INT64_MAX)
    options.oldest_age.reset();
  const std::string how = given.choice("cleanSource", "off delete archive").value_or("off");
  options.cleaning = how == "off" ? Cleaning::off : how == "delete" ? Cleaning::remove : Cleaning::move;
  options.archive = given.text("sourceArchiveDir").value_or("");
  options.has_all_columns = given.flag("__rowcall_has_all_columns", false);
  options.may_infer = given.flag("__rowcall_may_infer", false);
  for (const char* name : {"maxCachedFiles", "discardCachedInputRatio"}) given.text(name);
}

}  // namespace

FileStreamOptions::FileStreamOptions(const sql::FileRequest& given_request, FileOptions::Format otherwise)
    : request(given_request) {
  const bool is_sql = request.reader == sql::FileRequest::Reader::read_files;
  Given given(std::exchange(request.options, {}));
  ignores_missing = given.flag("ignoreMissingFiles", false);
  given.text("checkpointLocation");
  const bool validates = given.flag("cloudFiles.validateOptions", true);
  const bool is_strict =
      given.flag(is_sql ? "useStrictGlobber" : "cloudFiles.useStrictGlobber", is_sql || !is_auto_loader());
  is_auto_loader() ? read_auto_loader(given, is_sql, *this, request.options) : read_file_source(given, *this);
  for (auto& [name, value] : given.take_the_rest()) {
    const std::string lower = to_lower(name);
    if (!lower.starts_with("cloudfiles.")) {
      request.options.emplace(name, value);
    } else if (validates && is_auto_loader() && !lower.starts_with("cloudfiles.resourcetag")) {
      throw Error("CF_UNKNOWN_OPTION_KEYS_ERROR", fmt::format("Auto Loader has no option {}.", printable(name)), {},
                  "The options of a format, such as header, have no prefix.");
    }
  }
  if (cleaning == Cleaning::move && archive.empty())
    throw Error("INVALID_OPTION_VALUE", "To move the files that have been read, cleanSource needs a destination.");
  files = read_options(request, otherwise);
  files.matches_loosely = !is_strict;
}

}  // namespace rowcall::warehouse
