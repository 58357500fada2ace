#include "base/installation.h"

#include <fmt/format.h>

#include "base/error.h"

namespace rowcall {

fs::path installed(std::string_view name) {
  static const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  // Tests lie one folder below the command.
  for (const fs::path& base : {folder, folder.parent_path()}) {
    if (fs::exists(base / name)) return base / name;
  }
  throw Error("INSTALLATION_DAMAGED", fmt::format("Rowcall's '{}' is missing from {}", name, folder.string()), {},
              "install Rowcall again; its executable cannot be moved alone");
}

fs::path own_python() {
  const fs::path link = installed("python3");
  return (link.parent_path() / fs::read_symlink(link)).lexically_normal();
}

}  // namespace rowcall
