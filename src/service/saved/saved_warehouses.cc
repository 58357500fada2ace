#include "service/saved/saved_warehouses.h"

#include "store/store.h"

namespace rowcall::service {
namespace {

constexpr std::string_view setting_name = "warehouses";

}  // namespace

bool SavedWarehouses::update(const std::string& id, const Json& fields) {
  bool has_room = false;
  owner_.write([&](store::Store& store) {
    Json saved = saved_warehouses({store});
    has_room = saved.contains(id) || saved.size() < count_max;
    if (!has_room) return;
    saved[id].update(fields);
    store.set_setting(setting_name, to_text(saved));
  });
  return has_room;
}

Json saved_warehouses(const Reading& reading) {
  return parse_json(reading.store.setting(setting_name).value_or(R"({"default":{}})"));
}

}  // namespace rowcall::service
