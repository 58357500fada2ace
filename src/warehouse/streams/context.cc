#include "warehouse/streams/context.h"

#include "warehouse/catalog_grants.h"

namespace rowcall::warehouse {

// Binding sees neither a stream's checkpoint nor the files that are named there.
Locations StreamContext::locations() const {
  const Actor actor = storage.actor(options.principal);
  const auto check = [&catalog = lease->catalog, needs = options.needs, actor](const Address& address,
                                                                               Locations::Use use) {
    const bool writes = use == Locations::Use::write;
    if (writes || !actor.is_admin()) CatalogGrants(catalog, actor).check_files(address, writes, needs);
  };
  return {storage.location_settings(), options.project, {check, actor.is_admin()}};
}

}  // namespace rowcall::warehouse
