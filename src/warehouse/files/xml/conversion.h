#pragma once

#include <map>

#include "warehouse/files/record_scan.h"
#include "warehouse/files/xml/members.h"

namespace rowcall::warehouse {

// Nothing if the text does not fit.
std::optional<sql::Value> xml_scalar(const std::string& text, const sql::Type& type, const sql::TimeFormats& times);

// Turns XML rows into values by Spark's rules. Every call throws Error.
class XmlConversion {
 public:
  XmlConversion(const FileOptions& options, const std::vector<sql::Field>& columns, const std::vector<bool>& wanted);

  // As in Spark, a value that does not fit ends the record, unless it is rescued.
  void read(const XmlNode& row, Record& record);

 private:
  // A type, prepared for finding fields by name.
  struct Target {
    Target(sql::Field given);

    sql::Field field;
    std::vector<Target> parts;
    std::map<std::string, std::size_t> places;  // By name in lower case.
  };
  using Rescued = std::vector<sql::JsonNode>;

  void read_fields(const XmlNode& element, const Target& target, Row& values, Rescued& rescued);
  std::optional<sql::Value> value_of(const XmlMember& member, const Target& target, Rescued& rescued);
  std::optional<sql::Value> map_of(const XmlNode& element, const Target& target, Rescued& rescued);
  std::optional<sql::Value> scalar_of(std::string_view written, const sql::Type& type) const;

  const FileOptions& options_;
  Target row_;
  bool keeps_rescued_;
  std::string fault_;
  std::size_t values_made_ = 0;
};

}  // namespace rowcall::warehouse
