#include "api/dbfs_uploads.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/exchange.h"
#include "base/object_store.h"
#include "base/secrecy.h"

namespace rowcall::api {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::minutes idle_max{10};
constexpr std::ptrdiff_t uploads_each_max = 64;
constexpr std::size_t upload_bytes_max = std::size_t{2048} * limits::mebibyte;

}  // namespace

std::int64_t DbfsUploads::begin(PrincipalId owner, std::string path, bool overwrite) {
  const std::scoped_lock lock(mutex_);
  drop_idle();
  if (std::ranges::count(uploads_, owner, [](const auto& each) { return each.first.first; }) >= uploads_each_max)
    throw invalid(fmt::format("you have {} uploads open, which is the limit; close one", uploads_each_max));
  // Random, so that a handle from before a restart names no other upload.
  const std::int64_t handle = std::stoll(random_hex(6), nullptr, 16);
  uploads_.emplace(std::pair(owner, handle), Upload{std::move(path), overwrite, temporary_file(), 0, Clock::now()});
  return handle;
}

void DbfsUploads::append(PrincipalId owner, std::int64_t handle, std::string_view block) {
  const std::scoped_lock lock(mutex_);
  const auto found = existing(owner, handle);
  Upload& upload = found->second;
  upload.size += block.size();
  upload.last_use = Clock::now();
  try {
    if (upload.size > upload_bytes_max)
      throw invalid(fmt::format("the file is over the limit of {} MiB", upload_bytes_max / limits::mebibyte));
    if (!write_all(upload.content.get(), block)) throw system_failure("keep a block of " + upload.path);
  } catch (const Error&) {
    uploads_.erase(found);  // Clients close their handle after a failure too, which must not store a part.
    throw;
  }
}

DbfsUploads::Upload DbfsUploads::take(PrincipalId owner, std::int64_t handle) {
  const std::scoped_lock lock(mutex_);
  return std::move(uploads_.extract(existing(owner, handle)).mapped());
}

DbfsUploads::Uploads::iterator DbfsUploads::existing(PrincipalId owner, std::int64_t handle) {
  drop_idle();
  const auto found = uploads_.find({owner, handle});
  if (found != uploads_.end()) return found;
  throw not_found(
      fmt::format("you have no upload with the handle {}; one ends after {} idle minutes", handle, idle_max.count()));
}

void DbfsUploads::close_idle() {
  const std::scoped_lock lock(mutex_);
  drop_idle();
}

void DbfsUploads::drop_idle() {
  std::erase_if(uploads_, [now = Clock::now()](const auto& each) { return now - each.second.last_use > idle_max; });
}

}  // namespace rowcall::api
