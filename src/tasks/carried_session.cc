#include "tasks/carried_session.h"

#include "sql/mapped.h"
#include "sql/quoting.h"
#include "sql/values/value.h"
#include "warehouse/stored_forms.h"

namespace rowcall::tasks {
namespace {

constexpr warehouse::RowLimit one_row{1, limits::mebibyte};

sql::ObjectsByName named(const Json& numbers, const std::vector<sql::ObjectPtr>& objects) {
  sql::ObjectsByName found;
  for (const Json& each : numbers) found[each.at(0)] = objects.at(each.at(1));
  return found;
}

}  // namespace

void CarriedSession::note(Registration registration) {
  std::erase_if(registrations_, [](const auto& each) { return each.first.expired(); });
  for (const auto& [key, object] : context_.state().views) {
    if (!object->provider || registrations_.contains(object)) continue;
    registrations_[object] = std::move(registration);
    return;
  }
}

// A DataFrame's view reads the objects that it was made from, even those that have lost their names since.
Json CarriedSession::refer(const sql::ObjectsByName& objects, Numbers& numbers, Json& definitions) const {
  Json references = Json::array();
  for (const auto& [key, object] : objects) {
    if (!numbers.contains(object)) {
      const auto registered = registrations_.find(object);
      Json definition =
          registered == registrations_.end()
              ? Json{{"object", warehouse::stored_form(*object)}}
              : Json{{"frames", sql::mapped(registered->second, [](const auto& each) { return sql::to_hex(each); })}};
      if (const auto& fixed = object->view.fixed_views) definition["fixed_views"] = refer(*fixed, numbers, definitions);
      numbers[object] = definitions.size();
      definitions.push_back(std::move(definition));
    }
    references.push_back(Json::array({key, numbers[object]}));
  }
  return references;
}

// sql/binder/bind_caching.cc explains the answers.
std::string CarriedSession::cache_state(const std::string& view) {
  const warehouse::Script query{.text = "SELECT * FROM __rowcall_cache_state(?)",
                                .positional = {{sql::quoted_name({view})}}};
  try {
    const Json row = parse_json(context_.session().execute(query, one_row, {}).value().rows.at(0));
    return split(row.front().get<std::string>(), ' ').front();
  } catch (const Error&) {
    return "none";  // What it read is gone. That must not cost the whole session.
  }
}

std::string CarriedSession::pack() {
  sql::SessionState state = context_.state();
  Json cached = Json::object();
  for (const auto& [key, object] : state.views) {
    if (object->kind != sql::ObjectKind::view) continue;
    if (const std::string cache = cache_state(key); cache != "none") cached[key] = cache;
  }
  Numbers numbers;
  Json definitions = Json::array();
  const Json views = refer(std::exchange(state.views, {}), numbers, definitions);
  return to_text({{"state", warehouse::stored_form(state)},
                  {"definitions", std::move(definitions)},
                  {"views", views},
                  {"cached", cached},
                  {"widgets", context_.widgets.all()}});
}

void CarriedSession::unpack(std::string_view packed, const std::function<void(const Registration&)>& redo) {
  const Json before = parse_json(packed);
  sql::SessionState& state = context_.state();
  state = warehouse::read_session(before.at("state").get<std::string>());
  std::vector<sql::ObjectPtr> objects;
  for (const Json& definition : before.at("definitions")) {
    if (definition.contains("frames")) {
      Registration registration;
      for (const std::string frame : definition["frames"]) registration.push_back(sql::from_hex(frame));
      redo(registration);
      objects.push_back(std::exchange(state.views, {}).begin()->second);
      registrations_[objects.back()] = std::move(registration);
      continue;
    }
    sql::Object object = *warehouse::read_object(definition.at("object").get<std::string>());
    if (definition.contains("fixed_views")) object.view.fixed_views = named(definition["fixed_views"], objects);
    objects.push_back(std::make_shared<const sql::Object>(std::move(object)));
  }
  state.views = named(before.at("views"), objects);
  for (const auto& widget : before.at("widgets").items()) context_.widgets.declare(widget.key(), widget.value(), {});
  for (const auto& cache : before.at("cached").items()) {
    if (cache.value() == "filled" || cache.value() == "detached")
      context_.outcome.warn("the home has a new owner, so cached DataFrames and views are computed again");
    try {
      context_.session().execute({"CACHE LAZY TABLE " + sql::quoted_name({cache.key()})}, one_row, {});
    } catch (const Error& error) {
      context_.outcome.warn("the home has a new owner, and a cache has ended: " + summarize(error.problem()));
    }
  }
}

}  // namespace rowcall::tasks
