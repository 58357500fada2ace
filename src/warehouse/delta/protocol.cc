#include "warehouse/delta/protocol.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/table_properties.h"
#include "warehouse/delta/log.h"
#include "warehouse/delta/metadata.h"

namespace rowcall::warehouse {
namespace {

constexpr int listing_reader = 3;
constexpr int listing_writer = 7;
constexpr std::string_view feature_prefix = "delta.feature.";

// By the version of the writer that brought them.
const std::map<std::string, int>& numbered_features() {
  static const std::map<std::string, int> all{{"appendOnly", 2},     {"invariants", 2},       {"checkConstraints", 3},
                                              {"changeDataFeed", 4}, {"generatedColumns", 4}, {"columnMapping", 5},
                                              {"identityColumns", 6}};
  return all;
}

bool is_among(const std::string& feature, std::string_view names) {
  return std::ranges::count(split(names, ' '), feature) > 0;
}

// A column of VARIANT is refused by itself.
bool is_readers(const std::string& feature) {
  return is_among(feature,
                  "columnMapping deletionVectors timestampNtz typeWidening typeWidening-preview v2Checkpoint "
                  "vacuumProtocolCheck variantType variantType-preview variantShredding variantShredding-preview");
}

bool is_writable(const std::string& feature) {
  return is_readers(feature) || numbered_features().contains(feature) ||
         is_among(feature, "allowColumnDefaults checkpointProtection clustering domainMetadata inCommitTimestamp");
}

Features listed(const Json& protocol, const char* key) {
  const Json names = protocol.value(key, Json());
  return names.is_null() ? Features() : names.get<Features>();
}

Error lacking(const char* code, const char* verb, const std::string& shown, std::string_view feature) {
  return {code,
          fmt::format("Rowcall cannot {} the Delta table at {}, which uses {}.", verb, shown, printable(feature))};
}

bool bans_null_items(const Json& type) {
  if (!type.is_structured()) return false;
  if (type.is_object() && !(type.value("containsNull", true) && type.value("valueContainsNull", true))) return true;
  return std::ranges::any_of(type, bans_null_items);
}

Features needed_by(const sql::Object& table) {
  Features needed;
  const auto need = [&](bool is_used, const char* feature) {
    if (is_used) needed.insert(feature);
  };
  for (const auto& [property, feature] :
       std::map<const char*, const char*>{{"appendOnly", "appendOnly"},
                                          {"enableChangeDataFeed", "changeDataFeed"},
                                          {"enableDeletionVectors", "deletionVectors"},
                                          {"enableTypeWidening", "typeWidening"},
                                          {"enableInCommitTimestamps", "inCommitTimestamp"},
                                          {"enableRowTracking", "rowTracking"},
                                          {"enableIcebergCompatV1", "icebergCompatV1"},
                                          {"enableIcebergCompatV2", "icebergCompatV2"},
                                          {"enableIcebergCompatV3", "icebergCompatV3"}})
    need(is_on(table, std::string("delta.") + property), feature);
  need(maps_columns(table), "columnMapping");
  need(equals_ignoring_case(property(table, "delta.checkpointPolicy"), "v2"), "v2Checkpoint");
  need(std::ranges::count(table.constraints, sql::Constraint::Form::check, &sql::Constraint::form) > 0,
       "checkConstraints");
  for (const sql::ColumnDefinition& column : table.columns) {
    need(column.not_null, "invariants");
    need(column.generation.has_value(), "generatedColumns");
    need(column.default_value.has_value(), "allowColumnDefaults");
    need(column.type.contains(sql::Kind::timestamp_ntz), "timestampNtz");
  }
  for (const auto& [key, value] : table.properties) {
    const std::string feature = key.starts_with(feature_prefix) ? key.substr(feature_prefix.size()) : "";
    // These change nothing that Rowcall writes, and would need more in the log than their name.
    if (!feature.empty() &&
        !is_among(feature, "checkpointProtection clustering liquid variantShredding variantShredding-preview"))
      needed.insert(feature);
  }
  return needed;
}

}  // namespace

Features features_of(const Json& protocol) {
  Features features = listed(protocol, "writerFeatures");
  const int writer = protocol.at("minWriterVersion");
  for (const auto& [name, version] : numbered_features()) {
    if (version <= writer && writer < listing_writer) features.insert(name);
  }
  return features;
}

void check_readable(const Json& protocol, const std::string& shown) {
  const char* code = "DELTA_UNSUPPORTED_FEATURES_FOR_READ";
  if (protocol.at("minReaderVersion") > listing_reader) throw lacking(code, "read", shown, "a later protocol");
  for (const std::string& feature : listed(protocol, "readerFeatures")) {
    if (!is_readers(feature)) throw lacking(code, "read", shown, "the feature " + feature);
  }
}

void check_writable(const Json& protocol, const Json& metadata, const std::string& shown) {
  const auto refuse_if = [&](bool is_used, std::string_view feature) {
    if (is_used) throw lacking("DELTA_UNSUPPORTED_FEATURES_FOR_WRITE", "write", shown, feature);
  };
  refuse_if(protocol.at("minWriterVersion") > listing_writer, "a later protocol");
  for (const std::string& feature : features_of(protocol)) refuse_if(!is_writable(feature), "the feature " + feature);
  visit_fields(DeltaSchema(metadata).fields, [&](const Json& field, bool is_column) {
    const Json& notes = field["metadata"];
    const std::string sized = notes.value("__CHAR_VARCHAR_TYPE_STRING", "");
    refuse_if(notes.contains("delta.invariants"), "an invariant");
    refuse_if(notes.contains("delta.identity.step"), "an identity column");
    refuse_if(!is_column && !field["nullable"], "NOT NULL inside a struct");
    refuse_if(!sized.empty() && !is_column, "VARCHAR inside another type");
    refuse_if(is_column && field["type"].is_object() && (!sized.empty() || bans_null_items(field["type"])),
              "VARCHAR or NOT NULL inside an array or a map");
  });
}

Json protocol_for(const sql::Object& table, const Json& before) {
  Json start = before.is_null() ? Json{{"minReaderVersion", 1}, {"minWriterVersion", 2}} : before;
  const Features had = features_of(start);
  Features all = needed_by(table);
  all.insert(had.begin(), had.end());
  if (all == had) return start;
  int writer = start["minWriterVersion"];
  Features readers;
  for (const std::string& feature : all) {
    const auto numbered = numbered_features().find(feature);
    writer = std::max(writer, numbered == numbered_features().end() ? listing_writer : numbered->second);
    if (is_readers(feature)) readers.insert(feature);
  }
  const int reader =
      std::max(start["minReaderVersion"].get<int>(), readers.empty()                        ? 1
                                                     : readers == Features{"columnMapping"} ? 2
                                                                                            : listing_reader);
  Json protocol{{"minReaderVersion", reader}, {"minWriterVersion", writer}};
  if (reader == listing_reader) protocol["readerFeatures"] = readers;
  if (writer == listing_writer) protocol["writerFeatures"] = all;
  return protocol;
}

}  // namespace rowcall::warehouse
