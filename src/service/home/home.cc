#include "service/home/home.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "bundle/database_settings.h"
#include "bundle/folder_mapping.h"
#include "tasks/secrets.h"

namespace rowcall::service {
namespace {

constexpr std::size_t address_bytes = 128;

// A lock of this kind belongs to the open file, so the kernel frees it however the process ends, and it can be
// tested without being taken.
struct flock whole_file() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  return lock;
}

Error unusable(const fs::path& folder, std::error_code cause = {errno, std::generic_category()}) {
  return {"HOME_UNUSABLE",
          "cannot write to the home folder: " + cause.message(),
          {folder.string()},
          "choose another with --home or ROWCALL_HOME"};
}

}  // namespace

LocationSettings Home::locations() const {
  LocationSettings settings = LocationSettings::in(folder_);
  settings.mapping = [home = folder_](const Project& project) { return bundle::folder_mapping_of(project, home); };
  settings.databases = [home = folder_](const Project& project) { return bundle::database_mapping_of(project, home); };
  settings.secrets = [folder = secrets_folder()](const std::string& scope, const std::string& key) {
    return tasks::Secrets(folder).get(scope, key);
  };
  return settings;
}

void Home::create() const {
  std::error_code cause;
  if (fs::is_directory(folder_, cause)) return;
  fs::create_directories(folder_.parent_path(), cause);
  if (cause) throw unusable(folder_, cause);
  if (mkdir(folder_.c_str(), 0700) != 0 && errno != EEXIST) throw unusable(folder_);
  if (!fs::is_directory(folder_)) throw unusable(folder_, std::make_error_code(std::errc::not_a_directory));
  sync_path(folder_.parent_path());
}

std::optional<Descriptor> Home::try_to_own() const {
  create();
  Descriptor file(open(owner_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw unusable(folder_);
  struct flock lock = whole_file();
  if (fcntl(file.get(), F_OFD_SETLK, &lock) == 0) return file;
  if (errno != EAGAIN && errno != EACCES) throw unusable(folder_);
  return std::nullopt;
}

bool Home::has_owner() const {
  const Descriptor file(open(owner_file().c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file();
  return file && fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::string Home::owner_address() const {
  const Descriptor file(open(owner_file().c_str(), O_RDONLY | O_CLOEXEC));
  char address[address_bytes + 1] = {};
  return read(file.get(), address, address_bytes) > 0 ? address : "";
}

// It overwrites the last one in place, so that a home on a full disk can still be opened.
void Home::publish_owner_address(const Descriptor& lock, std::string address) const {
  address.resize(address_bytes);
  if (lseek(lock.get(), 0, SEEK_SET) != 0 || !write_all(lock.get(), address)) throw unusable(folder_);
}

}  // namespace rowcall::service
