#include "service/saved/saved_queries.h"

#include <fmt/format.h>

#include "store/store.h"

namespace rowcall::service {

std::optional<QueryRecord> SavedQueries::save(const std::optional<std::string>& id,
                                              const std::function<void(QueryRecord&)>& edit,
                                              const std::function<void(const std::string& name)>& on_name_taken) {
  std::optional<QueryRecord> query;
  owner_.write([&](store::Store& store) {
    query = id ? store.find_query(*id) : QueryRecord{};
    if (!query) return;
    edit(*query);
    const std::string wanted = query->name;
    for (int copy = 1; store.find_query_named(query->name).value_or(*query).id != query->id; ++copy) {
      on_name_taken(wanted);
      query->name = fmt::format("{} ({})", wanted, copy);
    }
    query = store.save_query(*query, now_ms());
  });
  return query;
}

QueryRecord SavedQueries::save_named(const std::string& name, const std::string& text) {
  QueryRecord query;
  owner_.write([&](store::Store& store) {
    query = store.find_query_named(name).value_or(QueryRecord{.name = name});
    query.text = text;
    query = store.save_query(query, now_ms());
  });
  return query;
}

bool SavedQueries::trash(const std::string& id) {
  std::optional<QueryRecord> query;
  owner_.write([&](store::Store& store) {
    query = store.find_query(id);
    if (!query) return;
    query->is_trashed = true;
    store.save_query(*query, now_ms());
  });
  return query.has_value();
}

std::optional<QueryRecord> find_query(const Reading& reading, std::string_view id) {
  return reading.store.find_query(id);
}

std::vector<QueryRecord> find_queries(const Reading& reading, std::string_view after_name, std::int64_t limit) {
  return reading.store.queries(after_name, limit);
}

}  // namespace rowcall::service
