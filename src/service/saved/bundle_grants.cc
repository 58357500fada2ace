#include "service/saved/bundle_grants.h"

#include <fmt/format.h>

#include "sql/grants.h"
#include "sql/quoting.h"

namespace rowcall::service {
namespace {

void apply(const bundle::Declared& granted, const Principal& principal, const std::set<std::string>& wanted,
           warehouse::Warehouse& warehouse) {
  sql::Path path = granted.path;
  if (path.size() == 3) path.insert(path.begin() + 2, namespace_of(sql::ObjectKind::volume));
  const auto session = warehouse.connect();
  const auto run = [&](std::string statement) { session->execute({std::move(statement)}, {}, {}); };
  const std::string securable = sql::securable_sql(path);
  for (const auto& [holder, privilege] : warehouse.security_of(path).grants) {
    if (holder == principal.id && !wanted.contains(privilege))
      run(fmt::format("REVOKE {} ON {} FROM {}", privilege, securable, sql::backquote(principal.name)));
  }
  if (wanted.empty()) return;
  run(fmt::format("GRANT {} ON {} TO {}", join({wanted.begin(), wanted.end()}, ", "), securable,
                  sql::backquote(principal.name)));
}

}  // namespace

std::set<std::string> apply_grants(const std::vector<bundle::Declared>& all, const Team& team,
                                   const std::function<warehouse::Warehouse&()>& warehouse) {
  std::set<std::string> unknown;
  for (const bundle::Declared& granted : all) {
    for (const auto& [name, privileges] : granted.privileges) {
      const Principal* principal = team.find(name);
      if (principal == nullptr) unknown.insert(name);
      if (principal != nullptr && !team.is_one_person()) apply(granted, *principal, privileges, warehouse());
    }
  }
  return unknown;
}

}  // namespace rowcall::service
