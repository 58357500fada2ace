// The Files API: what is under /Volumes.
#include <algorithm>
#include <chrono>

#include <fmt/chrono.h>

#include "api/routes.h"
#include "base/locations.h"

namespace rowcall::api {
namespace {

Location location_of(const Call& call) {
  return Locations(call.site.service.home().locations(), {}).locate_in_volume("/" + call.path.at("path"));
}

Location file_location(const Call& call) {
  constexpr std::ptrdiff_t names_of_a_volume = 4;
  const fs::path written = ConfinedFolder::parse(call.path.at("path"));
  if (call.request.path.ends_with('/')) throw invalid("a file's path cannot end with '/'");
  if (std::distance(written.begin(), written.end()) <= names_of_a_volume)
    throw invalid(fmt::format("'/{}' is not of the form /Volumes/catalog/schema/volume/file", written.string()));
  return location_of(call);
}

Location existing_folder(const Call& call) {
  Location location = location_of(call);
  const auto entry = location.folder.find(location.path);
  if (!entry || !entry->is_folder) throw not_found(fmt::format("there is no folder '{}'", location.shown()));
  return location;
}

Response changed(const Call& call, const Location& place, std::string how) {
  call.audit("file.change", place.shown(), std::move(how));
  Response response("", "application/octet-stream");
  response.status = 204;
  return response;
}

Response upload(const Call& call) {
  if (!call.request.form.empty()) throw invalid("the body must be the file's bytes, not a multipart form");
  const Location place = file_location(call);
  place.folder.write(place.path, call.request.body, call.input["overwrite"].flag(true));
  return changed(call, place, "written");
}

// The SDK asks for this from 50 MiB on.
Response upload_in_parts(const Call& /*call*/) {
  throw not_implemented(
      fmt::format("uploads in parts; a file over {} MiB must be copied into the home's volumes folder",
                  body_bytes_max / limits::mebibyte));
}

Response download(const Call& call) {
  const Location place = file_location(call);
  ConfinedFolder::OpenFile file = place.folder.open(place.path);
  const std::chrono::sys_seconds time{std::chrono::seconds(file.entry.modified_time / 1000)};
  const std::string modified = fmt::format("{:%a, %d %b %Y %T} GMT", time);
  // The SDK takes up a broken download with a range and the time that it was given.
  if (const std::string known = call.request.header("if-unmodified-since"); !known.empty() && known != modified)
    throw Refusal(412, "PRECONDITION_FAILED", "the file's time of modification is now " + modified);
  Response response("", "application/octet-stream");
  response.headers.emplace_back("Last-Modified", modified);
  response.file = std::make_shared<Descriptor>(std::move(file.descriptor));
  response.file_bytes = file.entry.size;
  return response;
}

Response delete_file(const Call& call) {
  const Location place = file_location(call);
  place.folder.open(place.path);  // Refuses what is not a file.
  place.folder.remove(place.path, false);
  return changed(call, place, "deleted");
}

Response create_folder(const Call& call) {
  const Location place = location_of(call);
  place.folder.make_folders(place.path);
  return changed(call, place, "made");
}

Response check_folder(const Call& call) {
  existing_folder(call);
  return done();
}

// A page's token is its last name, so that deleting files while paging skips none.
Response list_folder(const Call& call) {
  constexpr std::int64_t page_size_max = 1000;
  const std::int64_t wanted = call.input["page_size"].maybe_integer().value_or(0);
  const std::int64_t page_size = wanted == 0 ? page_size_max : std::min(wanted, page_size_max);
  const Location place = existing_folder(call);
  std::vector<ConfinedFolder::Entry> entries =
      place.folder.list(place.path, call.input["page_token"].text_or(""), page_size + 1);
  Json json{{"contents", Json::array()}};
  if (std::ssize(entries) > page_size) {
    entries.pop_back();
    json["next_page_token"] = entries.back().name;
  }
  for (const ConfinedFolder::Entry& entry : entries) {
    Json& item = json["contents"].emplace_back(
        Json{{"path", place.folder.shown(place.path / entry.name) + (entry.is_folder ? "/" : "")},
             {"name", entry.name},
             {"is_directory", entry.is_folder}});
    if (!entry.is_folder) item.update({{"file_size", entry.size}, {"last_modified", entry.modified_time}});
  }
  return json;
}

Response delete_folder(const Call& call) {
  const Location place = existing_folder(call);
  place.folder.remove(place.path, false);
  return changed(call, place, "deleted");
}

}  // namespace

Routes volume_routes() {
  const std::string files = "/api/2.0/fs/files/{path...}";
  const std::string folders = "/api/2.0/fs/directories/{path...}";
  return {{"PUT", files, Access::full, upload, true},    {"POST", files, Access::full, upload_in_parts},
          {"GET", files, Access::read, download},        {"DELETE", files, Access::full, delete_file},
          {"PUT", folders, Access::full, create_folder}, {"GET", folders, Access::read, list_folder},
          {"HEAD", folders, Access::read, check_folder}, {"DELETE", folders, Access::full, delete_folder}};
}

}  // namespace rowcall::api
