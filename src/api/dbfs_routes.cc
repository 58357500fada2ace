// The DBFS API, which reaches mounts and mapped prefixes as jobs do.
#include <fmt/format.h>
#include <unistd.h>

#include "api/dbfs_uploads.h"
#include "api/routes.h"
#include "base/locations.h"
#include "base/secrecy.h"

namespace rowcall::api {
namespace {

using Use = Locations::Use;

constexpr std::int64_t read_bytes_max = limits::mebibyte;

// A path that the caller's grants allow to be used so.
struct Reached {
  Reached(const Call& call, const std::string& written, Use use)
      : address(Address::parse(written)),
        locations(call.site.service.home().locations(), {}),
        place(locate(call, use)) {}

  std::string path() const { return "/" + address.path.native(); }
  ConfinedFolder::Entry entry() const {
    if (auto found = locations.find(place)) return *std::move(found);
    throw not_found(fmt::format("there is no file or folder '{}'", address.shown()));
  }

  Address address;
  Locations locations;
  Location place;

 private:
  Location locate(const Call& call, Use use) const {
    if (!address.is_dbfs()) throw invalid(fmt::format("'{}' is not in DBFS", address.shown()));
    call.site.service.warehouse().check_file_access(call.actor.id, address, use == Use::write);
    try {
      return locations.locate(address.shown(), use);
    } catch (const Error& error) {
      throw UsageError(error.problem());  // Such as a mount that nothing stands for, which is no fault of the server.
    }
  }
};

Reached named(const Call& call, Use use) { return {call, call.input["path"].text(), use}; }

Json entry_json(const fs::path& path, const ConfinedFolder::Entry& entry) {
  return {{"path", path.native()},
          {"is_dir", entry.is_folder},
          {"file_size", entry.is_folder ? 0 : entry.size},
          {"modification_time", entry.modified_time}};
}

std::string decoded(const Input& input) {
  if (auto bytes = from_base64(input.text_or(""))) return *std::move(bytes);
  throw input.refuse("is not base64");
}

// Clients look for these statuses and codes, which are not those of the other routes.
void check_is_free(const Reached& file, bool overwrite) {
  const auto entry = file.locations.find(file.place);
  if (!entry || (overwrite && !entry->is_folder)) return;
  throw Refusal(400, "RESOURCE_ALREADY_EXISTS",
                fmt::format("there is a {} '{}' already", entry->is_folder ? "folder" : "file", file.address.shown()));
}

Response changed(const Call& call, const Reached& reached, std::string how) {
  call.audit("file.change", reached.address.shown(), std::move(how));
  return done();
}

Response get_status(const Call& call) {
  const Reached reached = named(call, Use::read);
  return entry_json(reached.path(), reached.entry());
}

Response list_files(const Call& call) {
  const Reached reached = named(call, Use::read);
  Json files = Json::array();
  if (const ConfinedFolder::Entry entry = reached.entry(); !entry.is_folder) {
    files.push_back(entry_json(reached.path(), entry));
  } else {
    for (const ConfinedFolder::Entry& inner : reached.locations.list(reached.place))
      files.push_back(entry_json(fs::path(reached.path()) / inner.name, inner));
  }
  return Json{{"files", std::move(files)}};
}

Response read_block(const Call& call) {
  const Reached file = named(call, Use::read);
  const ConfinedFolder::OpenFile opened = file.place.folder.open(file.place.path);
  const std::int64_t offset = call.input["offset"].maybe_integer(0, opened.entry.size).value_or(0);
  std::string bytes(call.input["length"].maybe_integer(0, read_bytes_max).value_or(read_bytes_max / 2), '\0');
  const ssize_t count = pread(opened.descriptor.get(), bytes.data(), bytes.size(), offset);
  if (count < 0) throw system_failure("read " + file.address.shown());
  bytes.resize(count);
  return Json{{"bytes_read", count}, {"data", to_base64(bytes)}};
}

Response put_file(const Call& call) {
  if (!call.request.form.empty()) throw not_implemented("a multipart form here; send 'contents' in base64");
  const Reached file = named(call, Use::write);
  const bool overwrite = call.input["overwrite"].flag();
  check_is_free(file, overwrite);
  file.place.folder.write(file.place.path, decoded(call.input["contents"]), overwrite);
  return changed(call, file, "written");
}

Response begin_upload(const Call& call) {
  const Reached file = named(call, Use::write);
  const bool overwrite = call.input["overwrite"].flag();
  check_is_free(file, overwrite);
  return Json{{"handle", call.site.uploads.begin(call.actor.id, file.path(), overwrite)}};
}

Response add_block(const Call& call) {
  call.site.uploads.append(call.actor.id, call.input["handle"].integer(), decoded(call.input["data"]));
  return done();
}

Response end_upload(const Call& call) {
  const DbfsUploads::Upload upload = call.site.uploads.take(call.actor.id, call.input["handle"].integer());
  const Reached file(call, upload.path, Use::write);
  check_is_free(file, upload.overwrite);
  file.place.folder.copy_in(file.place.path, upload.content);
  return changed(call, file, "written");
}

Response make_folders(const Call& call) {
  const Reached folder = named(call, Use::write);
  folder.place.folder.make_folders(folder.place.path);
  return changed(call, folder, "made");
}

Response delete_path(const Call& call) {
  const Reached reached = named(call, Use::write);
  if (const auto branches = reached.locations.branches(reached.place); !branches.empty()) {
    throw not_implemented(fmt::format("removing all of '{}', in which {} leads to another location",
                                      reached.address.shown(), *branches.begin()));
  }
  if (const auto parts = split(reached.address.path.native(), '/');
      !parts.empty() && parts[0] == "Volumes" && parts.size() <= 4)
    throw invalid(fmt::format("'{}' is a whole volume; delete what is in it, or drop it", reached.address.shown()));
  if (!reached.locations.find(reached.place)) return done();  // As on Databricks.
  try {
    reached.place.folder.remove(reached.place.path, call.input["recursive"].flag());
  } catch (const UsageError& error) {
    if (error.problem().code != "DIRECTORY_NOT_EMPTY") throw;
    throw Refusal(400, "IO_ERROR", error.problem().message);
  }
  return changed(call, reached, "deleted");
}

}  // namespace

Routes dbfs_routes() {
  const std::string prefix = "/api/2.0/dbfs";
  return {{"GET", prefix + "/get-status", Access::read, get_status},
          {"GET", prefix + "/list", Access::read, list_files},
          {"GET", prefix + "/read", Access::read, read_block},
          {"POST", prefix + "/put", Access::full, put_file},
          {"POST", prefix + "/create", Access::full, begin_upload},
          {"POST", prefix + "/add-block", Access::full, add_block},
          {"POST", prefix + "/close", Access::full, end_upload},
          {"POST", prefix + "/mkdirs", Access::full, make_folders},
          {"POST", prefix + "/delete", Access::full, delete_path}};
}

}  // namespace rowcall::api
