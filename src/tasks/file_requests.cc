#include "tasks/file_requests.h"

#include <fmt/format.h>

#include "base/locations.h"
#include "base/mounts.h"
#include "tasks/confinement.h"
#include "tasks/rights.h"
#include "tasks/store_files.h"
#include "warehouse/files/overwriting.h"

namespace rowcall::tasks {
namespace {

using Use = Locations::Use;

Locations guarded(const LocationSettings& settings, Context& context) {
  const auto check = [&context](const Address& address, Use use) { check_may_use_files(context, address, use); };
  return {settings, context.attempt.project, {check, !context.confinement}};
}

// Whether the worker can reach a path in /Volumes by itself. A sandbox lacks the volumes that came after its start.
bool check_volume(const std::string& path, Use use, const LocationSettings& settings, Context& context) {
  if (context.confinement) return context.confinement->has_volume(guarded(settings, context).locate(path, use).real());
  check_may_use_files(context, Address::parse(path), use);
  return true;
}

// python/rowcall_worker/places.py explains the fields.
Json describe_place(const std::string& written, Use use, const LocationSettings& settings, Context& context) {
  const Locations locations = guarded(settings, context);
  const Location place = locations.locate_anywhere(written, use, Locations::NewPaths::in_dbfs);
  if (place.is_local && use == Use::write && warehouse::first_foreign_file(place.folder.root(), place.path)) {
    throw Error(
        "UNSUPPORTED_FEATURE",
        fmt::format("Rowcall cannot tell which {} is meant: this machine has it, and no DataFrame wrote it", written),
        {}, "begin the path with dbfs: or file:");
  }
  if (!place.is_local && place.folder.store() == nullptr)
    place.folder.find(place.path / "*");  // Refuses a link, and a path through one.
  // A journal keeps the path, and the home may be moved.
  const bool is_in_home = place.folder.root() == settings.dbfs_folder;
  return {{"path", (is_in_home ? "/dbfs" / place.path : place.real()).native()},
          {"address", place.url()},
          {"is_local", place.is_local},
          {"is_root", place.path.empty()},
          {"is_confined", !place.is_local},
          {"is_in_store", place.folder.store() != nullptr || context.confinement},
          {"branches", locations.branches(place)}};
}

Address source_in(const nlohmann::json& request) {
  const std::string written = request.at("source");
  // It is not quoted, since a query would be a token.
  if (written.find("://") == std::string::npos || written.find('?') != std::string::npos ||
      Address::parse(written).is_dbfs())
    throw UsageError("INVALID_PATH", "a mount's source must be an address in cloud storage, with no query");
  return Address::parse(written);
}

void check_mount(const nlohmann::json& request, const LocationSettings& settings, Context& context) {
  const std::string call = request.at("call");
  const Address point = Address::parse(request.at("point").get<std::string>());
  const bool is_mounted = Mounts(settings).has(point);
  if (call == "mount" && is_mounted) throw Mounts::already_mounted(point);
  if (call != "mount" && !is_mounted) throw Mounts::not_mounted(point);
  if (call == "unmount") return;
  const Address source = source_in(request);
  const Locations locations(settings, context.attempt.project);
  if (locations.maps_part_of(source) || locations.maps(point)) return;
  Problem problem = Locations::unmapped(source);
  problem.message = fmt::format("dbutils.fs.{} failed, since {}", call, problem.message);
  // Code may catch this, as serverless compute has no mounts, and tends to take it for "already mounted".
  context.outcome.warn(problem.message + "; " + problem.hint);
  throw Error(std::move(problem));
}

void change_mount(const nlohmann::json& request, const LocationSettings& settings, const Project& project) {
  const Address point = Address::parse(request.at("point").get<std::string>());
  if (request.at("call") == "unmount") return Mounts(settings).remove(point);
  const Address source = source_in(request);
  // `open` needs the folder to be there.
  if (const Locations locations(settings, project); locations.maps(source) || locations.maps(point)) {
    locations.make_folder(locations.maps(source) ? source : point);
  }
  Mounts(settings).put(point, source, request.at("call") == "updateMount");
}

}  // namespace

Json answer_for_files(std::string_view kind, const nlohmann::json& request, const LocationSettings& settings,
                      Context& context) {
  const Project& project = context.attempt.project;
  const Use use = request.value("to_change", false) ? Use::write : Use::read;
  if (kind == "files.check_volume") return check_volume(request.at("path"), use, settings, context);
  if (kind == "files.locate") return describe_place(request.at("path"), use, settings, context);
  if (kind == "files.in_store") return answer_in_store(request, guarded(settings, context));
  if (kind == "files.mounts") {
    check_may_use_files(context, Address::parse("/mnt"), Use::read);
    return Mounts(settings).all();
  }
  require_admin(context, "change a mount");
  if (kind == "files.check_mount") {
    check_mount(request, settings, context);
  } else {
    change_mount(request, settings, project);
  }
  return nullptr;
}

}  // namespace rowcall::tasks
