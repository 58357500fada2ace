#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "service/storage/owned_home.h"
#include "service/storage/readers.h"

namespace rowcall::service {

// A query's name is unique, so that a job can use it in place of the id.
class SavedQueries {
 public:
  explicit SavedQueries(OwnedHome& owner) : owner_(owner) {}

  // Saves what `edit` makes of that query, or without an id of a new one. Nothing if there is no such query.
  // A name that is taken gets a number, unless `on_name_taken` throws.
  std::optional<QueryRecord> save(const std::optional<std::string>& id, const std::function<void(QueryRecord&)>& edit,
                                  const std::function<void(const std::string& name)>& on_name_taken);
  // One of the same name keeps its id.
  QueryRecord save_named(const std::string& name, const std::string& text);
  // False if there is no such query.
  bool trash(const std::string& id);

 private:
  OwnedHome& owner_;
};

std::optional<QueryRecord> find_query(const Reading& reading, std::string_view id);
// By name, and without the trashed ones.
std::vector<QueryRecord> find_queries(const Reading& reading, std::string_view after_name = "",
                                      std::int64_t limit = -1);

}  // namespace rowcall::service
