// The Files API: what is under /Volumes.
#include <algorithm>
#include <chrono>

#include <fmt/chrono.h>

#include "api/routes.h"
#include "base/confined_folder.h"

namespace rowcall::api {
namespace {

constexpr std::ptrdiff_t volume_depth = 3;

ConfinedFolder volumes_of(const Call& call) { return {call.site.service.home().volumes_folder(), "/Volumes"}; }

// The part after /Volumes.
fs::path inner_path(const Call& call, std::ptrdiff_t least_depth) {
  const std::string written = "/" + call.path.at("path");
  const fs::path path = ConfinedFolder::parse(written);
  if (std::distance(path.begin(), path.end()) <= least_depth || *path.begin() != "Volumes") {
    throw invalid(fmt::format("'{}' is not of the form /Volumes/catalog/schema/volume{}", written,
                              least_depth > volume_depth ? "/file" : ""));
  }
  return path.lexically_relative("Volumes");
}

fs::path file_path(const Call& call) {
  if (call.request.path.ends_with('/')) throw invalid("a file's path cannot end with '/'");
  return inner_path(call, volume_depth + 1);
}

fs::path existing_folder(const Call& call) {
  fs::path path = inner_path(call, volume_depth);
  const auto entry = volumes_of(call).find(path);
  if (!entry || !entry->is_folder) throw not_found(fmt::format("there is no folder '/Volumes/{}'", path.string()));
  return path;
}

Response no_content() {
  Response response("", "application/octet-stream");
  response.status = 204;
  return response;
}

Response upload(const Call& call) {
  if (!call.request.form.empty()) throw invalid("the body must be the file's bytes, not a multipart form");
  volumes_of(call).write(file_path(call), call.request.body, call.input["overwrite"].flag(true));
  return no_content();
}

// The SDK asks for this from 50 MiB on.
Response upload_in_parts(const Call& /*call*/) {
  throw not_implemented(
      fmt::format("uploads in parts; a file over {} MiB must be copied into the home's volumes folder",
                  body_bytes_max / limits::mebibyte));
}

Response download(const Call& call) {
  ConfinedFolder::OpenFile file = volumes_of(call).open(file_path(call));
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
  const ConfinedFolder volumes = volumes_of(call);
  const fs::path path = file_path(call);
  volumes.open(path);  // Refuses what is not a file.
  volumes.remove(path, false);
  return no_content();
}

Response create_folder(const Call& call) {
  volumes_of(call).make_folders(inner_path(call, volume_depth));
  return no_content();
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
  const ConfinedFolder volumes = volumes_of(call);
  const fs::path path = existing_folder(call);
  std::vector<ConfinedFolder::Entry> entries = volumes.list(path, call.input["page_token"].text_or(""), page_size + 1);
  Json json{{"contents", Json::array()}};
  if (std::ssize(entries) > page_size) {
    entries.pop_back();
    json["next_page_token"] = entries.back().name;
  }
  for (const ConfinedFolder::Entry& entry : entries) {
    Json& item =
        json["contents"].emplace_back(Json{{"path", volumes.shown(path / entry.name) + (entry.is_folder ? "/" : "")},
                                           {"name", entry.name},
                                           {"is_directory", entry.is_folder}});
    if (!entry.is_folder) item.update({{"file_size", entry.size}, {"last_modified", entry.modified_time}});
  }
  return json;
}

Response delete_folder(const Call& call) {
  volumes_of(call).remove(existing_folder(call), false);
  return no_content();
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
