#include "tasks/store_files.h"

#include <fmt/format.h>

#include "base/object_store.h"
#include "sql/values/value.h"

namespace rowcall::tasks {
namespace {

using Entry = ConfinedFolder::Entry;

Json listing(const Locations& locations, const Location& place, const Entry& own) {
  Json files = Json::array();
  for (const Entry& entry : own.is_folder ? locations.list(place) : std::vector{own}) {
    const std::string slash = entry.is_folder ? "/" : "";
    files.push_back({(own.is_folder ? place / entry.name : place).url() + slash, entry.name + slash, entry.size,
                     entry.modified_time});
  }
  return files;
}

void copy(const Location& source, const Entry& own, Location target, bool is_into_folder, bool moves) {
  if (const auto there = target.folder.find(target.path);
      !own.is_folder && (is_into_folder || (there && there->is_folder)))
    target = target / own.name;
  const fs::path from = source.real();
  if (const fs::path to = target.real(); std::ranges::mismatch(from, to).in1 == from.end())
    throw UsageError("INVALID_PATH",
                     fmt::format("'{}' is '{}' itself, or lies inside it", target.shown(), source.shown()));
  const auto inside = [&](const Location& place, const Entry& file) {
    return own.is_folder ? place.path / ConfinedFolder::parse(file.name) : place.path;
  };
  const std::vector<Entry> files = own.is_folder ? source.folder.walk(source.path) : std::vector{own};
  for (const Entry& file : files) {
    const ConfinedFolder::OpenFile opened = source.folder.open(inside(source, file));
    // Two addresses may lead to one file, which a move would then remove.
    if (moves && source.folder.store() != nullptr && target.folder.store() != nullptr &&
        source.folder.store()->real_address(inside(source, file)) ==
            target.folder.store()->real_address(inside(target, file)))
      throw UsageError("INVALID_PATH", fmt::format("'{}' is '{}' itself", target.shown(), source.shown()));
    target.folder.copy_in(inside(target, file), opened.descriptor);
  }
  for (const Entry& file : moves ? files : std::vector<Entry>()) source.folder.remove(inside(source, file), false);
}

}  // namespace

Json answer_in_store(const nlohmann::json& request, const Locations& locations) {
  const std::string verb = request.at("verb");
  const auto locate = [&](const char* name, bool changes) {
    return locations.locate_anywhere(request.at(name).get<std::string>(),
                                     changes ? Locations::Use::write : Locations::Use::read,
                                     Locations::NewPaths::in_dbfs);
  };
  const Location place = locate("path", verb == "put" || verb == "rm" || verb == "mv");
  if (verb == "put") return place.folder.write(place.path, request.at("text").get<std::string>(), true), Json();
  const std::optional<Entry> own = locations.find(place);
  if (verb == "find") return own ? Json(own->is_folder ? "folder" : "file") : Json();
  if (!own && verb != "rm" && verb != "mv") throw place.folder.missing(place.path);
  if (verb == "ls") return listing(locations, place, *own);
  if (verb == "head") return sql::to_hex(place.folder.read(place.path, request.at("most")));
  if (own && verb == "rm") place.folder.remove(place.path, true);
  if (own && verb != "rm") copy(place, *own, locate("target", true), request.at("is_into_folder"), verb == "mv");
  return nullptr;
}

}  // namespace rowcall::tasks
