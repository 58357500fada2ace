#include "sql/caches.h"

#include <algorithm>

#include "sql/binder/registered_functions.h"

namespace rowcall::sql {
namespace {

// Up to its first pattern, with no scheme, and with a slash after each name.
std::string folder_of(std::string_view path) {
  if (path.starts_with("dbfs:") || path.starts_with("file:")) path.remove_prefix(path.find(':') + 1);
  std::string result = "/";
  for (const char c : path) {
    if (std::string_view("*?[{").find(c) != std::string_view::npos) return result.substr(0, result.rfind('/') + 1);
    if (c != '/' || !result.ends_with('/')) result += c;
  }
  return result.ends_with('/') ? result : result + '/';
}

}  // namespace

void Caches::Sources::add(const Sources& others) {
  stored.insert(others.stored.begin(), others.stored.end());
  files.insert(others.files.begin(), others.files.end());
  varies |= others.varies;
}

Caches::Entry* Caches::find(const ObjectPtr& object) {
  const auto in = [](auto& entries, const auto& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? nullptr : &found->second;
  };
  return object->kind == ObjectKind::view ? in(views_, object) : in(tables_, object->path);
}

void Caches::add(const ObjectPtr& object, Sources sources) {
  if (find(object) != nullptr) return;
  (object->kind == ObjectKind::view ? views_[object] : tables_[object->path]).sources = std::move(sources);
}

void Caches::remove(const ObjectPtr& object) {
  views_.erase(object);
  tables_.erase(object->path);
}

void Caches::clear() {
  views_.clear();
  tables_.clear();
}

void Caches::empty_if(const std::function<bool(const Entry&)>& is_stale) {
  std::erase_if(views_, [](const auto& each) { return each.first.expired(); });
  for (auto& [view, entry] : views_) {
    if (!entry.filled_at || !is_stale(entry)) continue;
    entry.filled_at.reset();
    entry.rows = nullptr;
    entry.is_lost = false;
  }
}

void Caches::empty_readers_of(const std::string& path) {
  empty_if([&](const Entry& entry) { return reads_files_at(entry, path); });
}

bool reads_files_at(const Caches::Entry& entry, const std::string& path) {
  const auto overlaps = [changed = folder_of(path)](const std::string& read) {
    const std::string folder = folder_of(read);
    return folder.starts_with(changed) || changed.starts_with(folder);
  };
  return std::ranges::any_of(entry.sources.files, overlaps);
}

bool agree(const ObjectsByName& views, const ObjectsByName& others) {
  return std::ranges::all_of(views, [&](const auto& each) {
    const auto found = others.find(each.first);
    return found == others.end() || found->second == each.second;
  });
}

bool may_vary(const NodePtr& query) {
  bool varies = query->is_volatile;
  // A UDF may also be costly or have effects, which is often why its result is cached.
  Walk{[&](const BoundPtr& expr) {
         varies |= expr->kernel == registered_kernel || expr->has_aggregate || expr->has_window;
       },
       [&](const Node& part) {
         const auto* select = std::get_if<logical::Select>(&part.op);
         varies |= select != nullptr && (select->limit || select->skip);
       }}(query);
  return varies;
}

}  // namespace rowcall::sql
