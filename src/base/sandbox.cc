#include "base/sandbox.h"

#include <array>
#include <atomic>
#include <map>

#include <fmt/format.h>
#include <unistd.h>

#include "base/child_program.h"
#include "base/error.h"
#include "base/installation.h"
#include "base/text.h"

namespace rowcall {
namespace {

// Not all of /etc, where a server's keys tend to be.
constexpr std::string_view system_paths =
    "/usr /bin /sbin /lib /lib64 /sys/devices/system/cpu /etc/alternatives /etc/group /etc/hosts /etc/ld.so.cache "
    "/etc/localtime /etc/nsswitch.conf /etc/passwd /etc/pki/ca-trust /etc/pki/tls/certs /etc/resolv.conf "
    "/etc/ssl/certs";

constexpr std::string_view isolation =
    "--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --disable-userns --cap-drop ALL "
    "--proc /proc --dev /dev --tmpfs /tmp --chdir /";

enum class View { hidden, readable, writable };

}  // namespace

std::vector<std::string> Sandbox::command() const {
  const fs::path programs = own_python().parent_path();
  std::map<fs::path, View> views;  // A folder comes before what is in it.
  const auto add = [&](const fs::path& path, View view) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    if (!absent) views[real] = views[path.lexically_normal()] = view;
  };
  for (const fs::path& path : hidden) add(path, View::hidden);
  for (const std::string& path : split(system_paths, ' ')) views[path] = View::readable;
  add(programs.parent_path(), View::readable);
  for (const char* name : {"python", "librowcall_forking.so", "librowcall_paths.so"})
    add(installed(name), View::readable);
  for (const fs::path& path : readable) add(path, View::readable);
  for (const fs::path& path : writable) add(path, View::writable);

  std::vector<std::string> words = split(isolation, ' ');
  words.insert(words.begin(), programs / "bwrap");
  for (const auto& [path, view] : views) {
    words.emplace_back(view == View::hidden ? "--tmpfs" : view == View::readable ? "--ro-bind-try" : "--bind");
    words.insert(words.end(), view == View::hidden ? 1 : 2, path);
  }
  for (const auto& [path, view] : views) {
    if (view == View::hidden) words.insert(words.end(), {"--remount-ro", path});
  }
  words.insert(words.end(), {"--remount-ro", "/", "--"});
  return words;
}

void check_can_confine() {
  static std::atomic<bool> has_worked = false;
  if (has_worked) return;
  std::vector<std::string> words{"/bin/sh", "-c", R"("$@" echo confined >&0 2>&0)", "sh"};
  std::ranges::move(Sandbox().command(), std::back_inserter(words));
  const ChildProgram trial(std::move(words), {"PATH=/usr/bin:/bin"}, {});
  std::string said;
  std::array<char, 256> block{};
  for (ssize_t size = 0; (size = read(trial.socket(), block.data(), block.size())) > 0;)
    said.append(block.data(), size);
  if (trim(said) == "confined") return void(has_worked = true);
  throw Error(
      "CANNOT_CONFINE",
      fmt::format("Python that runs as no administrator must be confined, and this machine does not allow it: {}",
                  printable(trim(said))),
      {}, "let the server's user create user namespaces, or run the job as an administrator");
}

}  // namespace rowcall
