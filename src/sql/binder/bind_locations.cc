// External locations. One is no more than a name for a prefix, on which privileges can be granted: rowcall.yml says
// where its files are. So it is stored only as its grants.
#include <fmt/format.h>

#include "base/address.h"
#include "base/text.h"
#include "sql/binder/descriptions.h"
#include "sql/binder/privileges.h"
#include "sql/binder/statements.h"

namespace rowcall::sql {
namespace {

Path path_of(Binder& binder, const Name& name) { return {locations_folder, to_lower(join(binder.parts(name), "."))}; }

Address cloud_address(const std::string& url, Offset offset) try {
  Address address = Address::parse(url);
  if (address.is_dbfs()) throw Error("INVALID_PATH", "This must be an address in cloud storage.");
  return address;
} catch (const Error& error) {
  throw Fault(offset, error.problem());
}

void create(Binder& binder, const ExternalLocation& given, const Path& path) {
  need_admin(binder, "create an external location, since it is reached with the server's credentials", binder.offset);
  if (binder.catalog.find(security_path(path))) {
    if (given.may_do_nothing) return;
    throw Fault(given.name.offset, "EXTERNAL_LOCATION_ALREADY_EXISTS",
                fmt::format("The external location `{}` already exists.", path[1]));
  }
  const Address address = cloud_address(given.url, binder.offset);
  for (const ObjectPtr& other : binder.catalog.descendants(security_path({locations_folder}))) {
    const std::string key = Address::parse(other->location).key();
    if (!key.starts_with(address.key()) && !address.key().starts_with(key)) continue;
    throw Fault(binder.offset, "INVALID_PARAMETER_VALUE.LOCATION_OVERLAP",
                fmt::format("{} overlaps the external location `{}`.", address.shown(), other->path.back()));
  }
  binder.plan.saved.push_back(share(Object{.kind = ObjectKind::security,
                                           .path = security_path(path),
                                           .comment = given.comment,
                                           .location = address.shown(),
                                           .security = Security{binder.context.actor.id}}));
}

void show(Binder& binder, const std::vector<ObjectPtr>& locations) {
  const Actor& actor = binder.context.actor;
  Rows rows;
  for (const ObjectPtr& each : locations) {
    const Path path = public_path(*each);
    const auto is_held = [&](const char* privilege) { return holds(binder.catalog, actor, {privilege, path}); };
    if (std::ranges::none_of(std::array{"READ FILES", "WRITE FILES", "MANAGE"}, is_held)) continue;
    rows.push_back({Value::of_text(path[1]), Value::of_text(each->location),
                    each->comment ? Value::of_text(*each->comment) : Value{}});
  }
  give_rows(binder, text_columns("name url comment"), std::move(rows));
}

}  // namespace

ObjectPtr require_location(Binder& binder, const Name& name) {
  const Path path = path_of(binder, name);
  if (ObjectPtr found = binder.catalog.find(security_path(path))) return found;
  throw Fault(name.offset, "EXTERNAL_LOCATION_DOES_NOT_EXIST",
              fmt::format("The external location `{}` does not exist.", path[1]));
}

void bind_statement(Binder& binder, const ExternalLocation& given) {
  using enum ExternalLocation::Verb;
  if (given.verb == list) return show(binder, binder.catalog.descendants(security_path({locations_folder})));
  if (given.verb == describe) return show(binder, {require_location(binder, given.name)});
  const Path path = path_of(binder, given.name);
  binder.plan.uses[security_path({locations_folder})] = Access::exclusive;
  binder.plan.uses[security_path(path)] = Access::exclusive;
  if (given.verb == add) return create(binder, given, path);
  if (given.may_do_nothing && !binder.catalog.find(security_path(path))) return;
  binder.plan.dropped.push_back(require_location(binder, given.name)->path);
  need(binder, "MANAGE", path, binder.offset);
}

}  // namespace rowcall::sql
