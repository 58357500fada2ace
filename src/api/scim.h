#pragma once

#include <set>
#include <string>
#include <vector>

#include "api/input.h"
#include "base/team.h"

// Principals as SCIM writes and searches them.
namespace rowcall::api {

// userName, displayName or applicationId.
const char* name_attribute(Principal::Kind kind);
// Those that hold it directly.
std::set<PrincipalId> groups_of(const Team& team, PrincipalId id);
Json principal_json(const Team& team, const Principal& principal);

// Comparisons such as `userName sw "a"`, joined by `and` and `or`. Nothing in it has a case.
class ScimFilter {
 public:
  // An empty one matches all. Throws Refusal.
  explicit ScimFilter(std::string_view text);
  bool matches(const Json& resource) const;

 private:
  struct Comparison {
    std::string attribute;
    std::string operation;
    std::string value;

    bool holds(const Json& resource) const;
  };

  std::vector<std::vector<Comparison>> alternatives_;
};

}  // namespace rowcall::api
