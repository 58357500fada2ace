#include "sql/binder/table_properties.h"

#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/history.h"
#include "sql/values/datetime.h"
#include "sql/values/interval.h"

namespace rowcall::sql {
namespace {

constexpr std::string_view prefix = "delta.";
constexpr std::string_view feature_prefix = "delta.feature.";
constexpr std::string_view mapping_mode = "delta.columnMapping.mode";
constexpr std::string_view defaults_prefix = "spark.databricks.delta.properties.defaults.";

enum class Takes { word, number, duration, anything };

// Names and words have spaces between them.
struct Family {
  std::string_view names;
  Takes takes;
  std::string_view words;
  std::int64_t least = 0;
};

// Open-source Delta's, and those that only Databricks has.
constexpr std::array families{
    Family{"appendOnly autoOptimize autoOptimize.optimizeWrite castIcebergTimeType checkpoint.writeStatsAsJson "
           "checkpoint.writeStatsAsStruct compatibility.symlinkFormatManifest.enabled enableChangeDataCapture "
           "enableChangeDataFeed enableDeletionVectors enableExpiredLogCleanup enableFullRetentionRollback "
           "enableIcebergCompatV1 enableIcebergCompatV2 enableIcebergCompatV3 enableIcebergWriterCompatV1 "
           "enableInCommitTimestamps enableMaterializePartitionColumnsFeature enableRowTracking enableTypeWidening "
           "enableVariantShredding ignoreIcebergBucketPartition ignoreProtocolDefaults randomizeFilePrefixes "
           "rowTrackingSuspended tuneFileSizesForRewrites universalFormat.iceberg.atomicConversion.supported "
           "writePartitionColumnsToParquet",
           Takes::word, "true false"},
    Family{"autoOptimize.autoCompact", Takes::word, "true false auto legacy"},
    Family{"checkpointPolicy", Takes::word, "classic v2"},
    Family{"columnMapping.mode", Takes::word, "none name id"},
    Family{"isolationLevel", Takes::word, "serializable writeserializable"},
    Family{"minReaderVersion", Takes::word, "1 2 3"},
    Family{"minWriterVersion", Takes::word, "1 2 3 4 5 6 7"},
    Family{"checkpointInterval randomPrefixLength", Takes::number, "", 1},
    Family{"dataSkippingNumIndexedCols", Takes::number, "", -1},
    Family{"dataSkippingStringPrefixLength inCommitTimestampEnablementTimestamp inCommitTimestampEnablementVersion "
           "requireCheckpointProtectionBeforeVersion",
           Takes::number},
    Family{"checkpointRetentionDuration deletedFileRetentionDuration dropFeatureTruncateHistory.retentionDuration "
           "logRetentionDuration sampleRetentionDuration setTransactionRetentionDuration",
           Takes::duration},
    Family{"dataSkippingStatsColumns parquet.compression.codec parquet.format.version "
           "rowTracking.materializedRowCommitVersionColumnName rowTracking.materializedRowIdColumnName targetFileSize "
           "universalFormat.enabledFormats",
           Takes::anything},
};

constexpr std::string_view features =
    "allowColumnDefaults appendOnly catalogManaged catalogOwned-preview changeDataFeed checkConstraints "
    "checkpointProtection clustering collations collations-preview columnMapping deletionVectors domainMetadata "
    "generatedColumns geospatial icebergCompatV1 icebergCompatV2 icebergCompatV3 icebergWriterCompatV1 identityColumns "
    "inCommitTimestamp invariants liquid materializePartitionColumns rowTracking timestampNtz typeWidening "
    "typeWidening-preview v2Checkpoint vacuumProtocolCheck variantShredding variantShredding-preview variantType "
    "variantType-preview";

std::optional<std::string> listed(std::string_view word, std::string_view list) {
  for (const std::string& each : split(list, ' ')) {
    if (equals_ignoring_case(each, word)) return each;
  }
  return std::nullopt;
}

// As in 'interval 1 week 2 days'. Months and years have no fixed length, so Delta refuses them.
bool is_duration(std::string_view value) {
  const auto counted = parse_counted_units(value);
  return counted && counted->type.is(Kind::day_time) && value.find('-') == std::string_view::npos;
}

std::int64_t duration(const Object& table, std::string_view key, std::int64_t usual_days) {
  const std::string_view given = property(table, key);
  return !given.empty() && is_duration(given) ? parse_counted_units(given)->value.int64() : usual_days * micros_per_day;
}

void check_value(const Family& family, const std::string& key, const std::string& value, Offset offset) {
  std::string wanted;
  if (family.takes == Takes::word && !listed(value, family.words))
    wanted = "one of " + join(split(family.words, ' '), ", ");
  if (family.takes == Takes::number &&
      parse_integer(value).value_or(std::numeric_limits<std::int64_t>::min()) < family.least)
    wanted = fmt::format("a whole number from {}", family.least);
  if (family.takes == Takes::duration && !is_duration(value))
    wanted = "a time in weeks or shorter units, such as 'interval 30 days'";
  if (wanted.empty()) return;
  throw Fault(
      offset,
      family.takes == Takes::duration ? "DELTA_INVALID_INTERVAL" : "DELTA_VIOLATE_TABLE_PROPERTY_VALIDATION_FAILED",
      fmt::format("The table property {} takes {}, not '{}'.", key, wanted, first_characters(value, 100)));
}

std::string checked_feature(const std::string& key, const std::string& value, Offset offset) {
  const auto name = listed(key.substr(feature_prefix.size()), features);
  if (!name) {
    throw Fault(offset, "DELTA_UNSUPPORTED_FEATURES_IN_CONFIG",
                fmt::format("{} names no table feature.", first_characters(key, 100)));
  }
  if (!listed(value, "supported enabled")) {
    throw Fault(offset, "DELTA_UNSUPPORTED_FEATURE_STATUS",
                fmt::format("The table property {} takes 'supported', not '{}'.", key, first_characters(value, 100)));
  }
  return std::string(feature_prefix) + *name;
}

// The key as Delta spells it, or nothing if Delta has no such property.
std::optional<std::string> checked_key(const std::string& key, const std::string& value, Offset offset) {
  const std::string lower = to_lower(key);
  if (lower.starts_with(feature_prefix)) return checked_feature(key, value, offset);
  if (lower.starts_with("delta.universalformat.config.") || lower.starts_with("delta.workloadbasedcolumns."))
    return key;
  if (lower.starts_with("delta.constraints."))
    throw unsupported(offset, "the table property " + key, "Use ALTER TABLE ... ADD CONSTRAINT.");
  if (lower == "delta.columnmapping.maxcolumnid")
    throw Fault(offset, "DELTA_CANNOT_MODIFY_TABLE_PROPERTY", fmt::format("Only Delta itself sets {}.", key));
  for (const Family& family : families) {
    const auto name = listed(key.substr(prefix.size()), family.names);
    if (!name) continue;
    check_value(family, std::string(prefix) + *name, value, offset);
    return std::string(prefix) + *name;
  }
  return std::nullopt;
}

Fault unknown_property(const std::string& key, Offset offset) {
  std::vector<std::string> known;
  for (const Family& family : families) {
    for (const std::string& name : split(family.names, ' ')) known.push_back(std::string(prefix) + name);
  }
  const auto likely = closest(key, known);
  return {offset, "DELTA_UNKNOWN_CONFIGURATION",
          fmt::format("Delta has no table property {}.", first_characters(key, 100)),
          likely ? fmt::format("Did you mean {}?", *likely) : "A key of your own cannot start with 'delta.'."};
}

bool is_deltas(const Object& object, const std::string& key) {
  return object.kind == ObjectKind::table && to_lower(key).starts_with(prefix);
}

}  // namespace

std::string_view property(const Object& table, std::string_view key) {
  for (const auto& [name, value] : table.properties) {
    if (equals_ignoring_case(name, key)) return value;
  }
  return {};
}

bool is_on(const Object& table, std::string_view key) { return equals_ignoring_case(property(table, key), "true"); }

bool maps_columns(const Object& table) { return listed(property(table, mapping_mode), "name id").has_value(); }

void check_properties(const Object& table, const Object* before, Offset offset) {
  const auto maps_by_id = [](const Object& each) { return equals_ignoring_case(property(each, mapping_mode), "id"); };
  if (before != nullptr && maps_columns(table) && maps_by_id(table) != maps_by_id(*before)) {
    throw Fault(offset, "DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE",
                "Only a new table can take or leave the column mapping mode 'id'.");
  }
  if (!is_on(table, "delta.enableChangeDataFeed")) return;
  for (const ColumnDefinition& column : table.columns) {
    if (!listed(column.name, "_change_type _commit_version _commit_timestamp")) continue;
    throw Fault(offset, "DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS",
                fmt::format("A table with a change data feed cannot have a column `{}`.", column.name));
  }
}

void set_properties(Object& object, const Properties& properties, const SessionState& session, Offset offset) {
  const auto lenient = session.settings.find("spark.databricks.delta.allowArbitraryProperties.enabled");
  const bool takes_any = lenient != session.settings.end() && equals_ignoring_case(lenient->second, "true");
  for (const auto& [key, value] : properties) {
    if (key == "comment") {
      object.comment = value;
      continue;
    }
    const auto known = is_deltas(object, key) ? checked_key(key, value, offset) : key;
    if (!known && !takes_any) throw unknown_property(key, offset);
    unset_property(object, key);
    object.properties[known.value_or(key)] = value;
  }
}

void unset_property(Object& object, const std::string& key) {
  std::erase_if(object.properties, [&](const auto& each) {
    return is_deltas(object, key) ? equals_ignoring_case(each.first, key) : each.first == key;
  });
}

void inherit_properties(Object& table, const Object* replaced, const SessionState& session, Offset offset) {
  for (const auto& [setting, value] : session.settings) {
    if (!setting.starts_with(defaults_prefix)) continue;
    const std::string name = std::string(prefix) + setting.substr(defaults_prefix.size());
    // Delta looks each default up by its exact name, and so never sees another.
    const auto key = checked_key(name, value, offset);
    if (key && (key == name || name.starts_with(feature_prefix)) && property(table, *key).empty())
      table.properties[*key] = value;
  }
  if (replaced == nullptr) return;
  for (const auto& [key, value] : replaced->properties) {
    if (key.starts_with(feature_prefix)) table.properties.emplace(key, value);
  }
}

std::int64_t row_retention(const Object& table) { return duration(table, "delta.deletedFileRetentionDuration", 7); }
std::int64_t log_retention(const Object& table) { return duration(table, "delta.logRetentionDuration", 30); }

}  // namespace rowcall::sql
