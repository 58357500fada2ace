#include "base/zone_names.h"

#include <regex>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall {
namespace {

constexpr std::int64_t second_micros = 1'000'000;

// Java's own, beside the database's names.
constexpr std::string_view abbreviations =
    " ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo "
    "AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns "
    "CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris IET=America/Indiana/Indianapolis "
    "IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi "
    "PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh "
    "SystemV/AST4=-4 SystemV/EST5=-5 SystemV/CST6=-6 SystemV/MST7=-7 SystemV/PST8=-8 SystemV/YST9=-9 SystemV/HST10=-10 "
    "EST=-05:00 MST=-07:00 HST=-10:00 Etc/UTC=Z ";

}  // namespace

std::string_view zone_in_full(std::string_view name) {
  const std::size_t found = abbreviations.find(fmt::format(" {}=", name));
  if (found == std::string_view::npos) return name;
  const std::string_view rest = abbreviations.substr(found + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

// In Java GMT+2 is east of Greenwich, though the database has Etc/GMT+2 in the west.
std::optional<std::int64_t> fixed_offset(std::string_view name) {
  if (name == "Z" || name == "UTC" || name == "GMT" || name == "UT") return 0;
  static const std::regex form(R"((?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?))");
  std::match_results<std::string_view::const_iterator> parts;
  if (!std::regex_match(name.begin(), name.end(), parts, form)) return std::nullopt;
  std::int64_t seconds = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::int64_t count = parse_integer(parts.str(i + (parts[2].matched ? 2 : 5))).value_or(0);
    if (count > 59) return std::nullopt;
    seconds = seconds * 60 + count;
  }
  if (seconds > std::int64_t{18} * 3600) return std::nullopt;
  return seconds * (parts[1] == '-' ? -second_micros : second_micros);
}

std::string standard_zone_name(std::string_view name) {
  const std::string_view full = zone_in_full(name);
  const auto offset = fixed_offset(full);
  if (!offset) return std::string(full);
  const std::int64_t seconds = std::abs(*offset) / second_micros;
  if (seconds == 0 || seconds % 60 != 0) return "UTC";
  return fmt::format("{}{:02}:{:02}", *offset < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
}

}  // namespace rowcall
