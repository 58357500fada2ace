#include "service/service.h"

#include <algorithm>

#include "service/home/reserve.h"
#include "store/store.h"
#include "tasks/facilities.h"
#include "tasks/secrets.h"

namespace rowcall::service {
namespace {

Home with_room(Home home) {
  tend_reserve(home);
  return home;
}

}  // namespace

Service::Service(Home home)
    : home_(with_room(std::move(home))),
      cipher_(home_.key_file()),
      store_(std::make_unique<store::Store>(home_.store_file())),
      warehouses_(home_, runners_, oversight()),
      runners_(home_.cache_folder(), home_.secrets_folder(), [this]() -> warehouse::Warehouse& { return warehouse(); }),
      runs_(home_, *store_, cipher_, team_, runners_, warehouses_),
      jobs_(runs_, warehouses_),
      deployments_(runs_, jobs_, warehouses_) {
  team_.set(stored_team({*store_}));
  runners_.secrets().is_masked_everywhere = [this](const std::string& scope) {
    const TeamPtr team = team_.get();
    AccessList list;
    if (!team->is_one_person())
      read_home(home_, [&](const Reading& reading) { list = access_list(reading, scope_object(scope)); });
    return std::ranges::none_of(list, [&](const auto& entry) {
      return entry.second == Permission::manage && !Actor{entry.first, team}.is_admin();
    });
  };
  runners_.facilities().home_folder = home_.folder();
  runners_.facilities().workspace_folder = home_.workspace_folder();
  runners_.facilities().locations = home_.locations();
  runners_.facilities().cipher = &cipher_;
}

Service::~Service() = default;

warehouse::Oversight Service::oversight() {
  // It is asked while the catalog is held, so it must not wait for the runs.
  const auto may_read_secrets = [this](const Actor& actor, const std::string& scope) {
    Permission level = Permission::none;
    read_home(home_, [&](const Reading& reading) { level = level_of(reading, actor, scope_object(scope)); });
    return level >= Permission::view;
  };
  return {&team_, [this](const std::vector<AuditEntry>& entries) { service::audit(runs_, entries); }, may_read_secrets};
}

const std::string& Service::identity() const { return store_->identity(); }

}  // namespace rowcall::service
