#include "api/scim.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace rowcall::api {
namespace {

using Kind = Principal::Kind;

Json references_json(const Team& team, const std::set<PrincipalId>& ids) {
  Json list = Json::array();
  for (const PrincipalId id : ids) {
    if (const Principal* found = team.find(id))
      list.push_back({{"value", std::to_string(id)}, {"display", found->name}});
  }
  return list;
}

Refusal bad_filter() {
  return invalid(R"(a filter compares with eq, ne, co or sw, and joins with 'and' or 'or', as in userName eq "ann")");
}

// In lower case, and without their quotes.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trim(text)).empty()) {
    const bool is_quoted = text[0] == '"' || text[0] == '\'';
    const char end = is_quoted ? text[0] : ' ';
    std::string word;
    std::size_t at = is_quoted ? 1 : 0;
    for (; at < text.size() && text[at] != end; ++at) {
      if (is_quoted && text[at] == '\\' && at + 1 < text.size()) ++at;
      word += text[at];
    }
    if (is_quoted && at == text.size()) throw bad_filter();
    text.remove_prefix(std::min(at + 1, text.size()));
    words.push_back(to_lower(word));
  }
  return words;
}

}  // namespace

const char* name_attribute(Kind kind) {
  return kind == Kind::user ? "userName" : kind == Kind::group ? "displayName" : "applicationId";
}

std::set<PrincipalId> groups_of(const Team& team, PrincipalId id) {
  std::set<PrincipalId> groups;
  for (const auto& [group, each] : team.all()) {
    if (!each.is_deleted && each.members.contains(id)) groups.insert(group);
  }
  return groups;
}

Json principal_json(const Team& team, const Principal& principal) {
  constexpr std::array schemas{"User", "Group", "ServicePrincipal"};
  const std::string schema =
      fmt::format("urn:ietf:params:scim:schemas:core:2.0:{}", schemas.at(static_cast<int>(principal.kind)));
  Json json{{"schemas", Json::array({schema})},
            {"id", std::to_string(principal.id)},
            {"displayName", principal.display_name.empty() ? principal.name : principal.display_name},
            {"groups", references_json(team, groups_of(team, principal.id))}};
  json[name_attribute(principal.kind)] = principal.name;
  if (principal.kind == Kind::group) {
    json["members"] = references_json(team, principal.members);
  } else {
    json["active"] = principal.is_active;
  }
  return json;
}

ScimFilter::ScimFilter(std::string_view text) : alternatives_(1) {
  constexpr std::array attributes{"id", "username", "displayname", "applicationid", "externalid", "active"};
  constexpr std::array operations{"eq", "ne", "co", "sw"};
  const std::vector<std::string> words = words_of(text);
  if (!words.empty() && words.size() % 4 != 3) throw bad_filter();
  for (std::size_t at = 0; at < words.size(); at += 4) {
    const std::string joint = at == 0 ? "and" : words[at - 1];
    if ((joint != "and" && joint != "or") || std::ranges::count(operations, words[at + 1]) == 0) throw bad_filter();
    if (std::ranges::count(attributes, words[at]) == 0)
      throw invalid("a filter compares id, userName, displayName, applicationId or active");
    if (joint == "or") alternatives_.emplace_back();
    alternatives_.back().push_back({words[at], words[at + 1], words[at + 2]});
  }
}

bool ScimFilter::matches(const Json& resource) const {
  return std::ranges::any_of(alternatives_, [&](const std::vector<Comparison>& all) {
    return std::ranges::all_of(all, [&](const Comparison& each) { return each.holds(resource); });
  });
}

bool ScimFilter::Comparison::holds(const Json& resource) const {
  for (const auto& [name, found] : resource.items()) {
    if (to_lower(name) != attribute) continue;
    const std::string text = to_lower(found.is_string() ? found.get<std::string>() : found.dump());
    if (operation == "co") return text.find(value) != std::string::npos;
    return operation == "sw" ? text.starts_with(value) : (text == value) == (operation == "eq");
  }
  return operation == "ne";
}

}  // namespace rowcall::api
