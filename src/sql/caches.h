#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sql/catalog.h"
#include "sql/plan/nodes.h"

namespace rowcall::sql {

// What one session has cached. A cached view holds its rows from their first use until something that it read changes,
// unless its query would give the same rows anyway. Planning notes what is needed, and the warehouse fills it.
class Caches {
 public:
  // What a query read.
  struct Sources {
    std::map<Path, ObjectPtr> stored;
    ObjectsByName temporary;
    std::set<std::string> files;  // Paths as they were written.
    bool varies = false;          // It may give other rows even if no table is written.

    void add(const Sources& others);
  };
  struct Entry {
    Sources sources;
    // The warehouse's count of writes when it was filled. Nothing until then.
    std::optional<std::uint64_t> filled_at;
    ObjectPtr rows;  // Null if they need not be held.
    bool is_filling = false;
    bool is_lost = false;  // Its rows were held before a crash, and not kept.
  };
  using Views = std::map<std::weak_ptr<const Object>, Entry, std::owner_less<>>;

  // These two are of the latest planning.
  Sources seen;
  std::vector<ObjectPtr> unfilled;

  // Null if the table or view is not cached.
  Entry* find(const ObjectPtr& object);
  void add(const ObjectPtr& object, Sources sources);
  void remove(const ObjectPtr& object);
  void clear();
  // Their next use fills them again. Also forgets views that no longer exist.
  void empty_if(const std::function<bool(const Entry&)>& is_stale);
  // Empties those that read anything in the folder or file, or a folder that it is in.
  void empty_readers_of(const std::string& path);

  const Views& views() const { return views_; }
  const std::map<Path, Entry>& tables() const { return tables_; }

 private:
  Views views_;
  std::map<Path, Entry> tables_;  // These only answer whether a table is cached.
};

bool reads_files_at(const Caches::Entry& entry, const std::string& path);

// Whether the second has none of the first's names for another view.
bool agree(const ObjectsByName& views, const ObjectsByName& others);

// Whether the same tables may give the query other rows, as by a random value, a UDF or the order of tied rows.
bool may_vary(const NodePtr& query);

}  // namespace rowcall::sql
