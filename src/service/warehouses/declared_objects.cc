#include "service/warehouses/declared_objects.h"

#include <array>

#include <fmt/format.h>

#include "sql/quoting.h"

namespace rowcall::service {
namespace {

std::string creation_of(const bundle::Declared& declared) {
  constexpr std::array kinds{"CATALOG", "SCHEMA", "VOLUME"};
  const bool is_external = !declared.location.empty();
  return fmt::format("CREATE {}{} IF NOT EXISTS {}{}{}", is_external ? "EXTERNAL " : "",
                     kinds.at(declared.path.size() - 1), sql::quoted_name(declared.path),
                     is_external ? " LOCATION " + sql::quoted_string(declared.location) : "",
                     declared.comment.empty() ? "" : " COMMENT " + sql::quoted_string(declared.comment));
}

}  // namespace

void create_declared(const std::vector<bundle::Declared>& all, Warehouses& warehouses, const Project& project) {
  if (all.empty()) return;
  const auto session = warehouses.embedded().connect({.project = project});
  for (const bundle::Declared& declared : all) {
    try {
      for (auto end = declared.path.begin() + 1; end != declared.path.end(); ++end)
        session->execute({creation_of({.path = {declared.path.begin(), end}})}, {}, {});
      session->execute({creation_of(declared)}, {}, {});
    } catch (const Error& error) {
      const Problem& cause = error.problem();  // Its place is in SQL that nobody typed.
      throw Error(cause.code,
                  fmt::format("the bundle's {} cannot be created: {}", join(declared.path, "."), cause.message), {},
                  cause.hint);
    }
  }
}

}  // namespace rowcall::service
