#include "bundle/declared.h"

#include <algorithm>
#include <array>

#include "bundle/endpoints.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Node;

void read_entries(Node& resource, Declared& declared, model::Fields& fields) {
  for (Node& entry : fields.elements(resource.find("grants"))) {
    if (fields.map(&entry) == nullptr) continue;
    fields.check_names(entry, {"principal", "privileges"}, {}, Severity::error);
    const Node* principal = fields.text(fields.required(entry, "principal"));
    if (principal == nullptr) continue;
    std::set<std::string>& privileges = declared.privileges[principal->text];
    for (Node& each : fields.elements(entry.find("privileges"))) {
      if (fields.text(&each) == nullptr) continue;
      if (!consists_of(each.text, "_ ")) fields.report().error(each.spot, "INVALID_VALUE", "this is no privilege");
      privileges.insert(join(split(to_upper(each.text), '_'), " "));
    }
  }
}

}  // namespace

std::vector<Declared> read_declared(Node& resources, Substitution& substitution, model::Report& report) {
  constexpr std::array kinds{"catalogs", "schemas", "volumes"};
  constexpr std::array parents{"catalog_name", "schema_name"};
  model::Fields fields(report);
  std::vector<Declared> all;
  for (std::size_t depth = 0; depth < kinds.size(); ++depth) {
    for (Node& resource : fields.members(resources.find(kinds.at(depth)))) {
      if (!resource.is_map()) continue;
      substitution.resolve(resource);
      Declared declared{.location = depth == 2 ? resource["storage_location"].text : "",
                        .comment = resource["comment"].text};
      for (std::size_t part = 0; part <= depth; ++part) {
        if (const Node* name = fields.text(fields.required(resource, part < depth ? parents.at(part) : "name")))
          declared.path.push_back(to_lower(name->text));
      }
      read_entries(resource, declared, fields);
      if (declared.path.size() == depth + 1) all.push_back(std::move(declared));
    }
  }
  return all;
}

}  // namespace rowcall::bundle
