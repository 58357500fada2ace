#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/files.h"

// What the machine, its control groups and the process's limits allow.
namespace rowcall {

// The least of the machine's memory and the limits of the process's control groups.
std::int64_t resident_memory_limit();
// What the process may map, whether it uses it or not: `ulimit -d` and `ulimit -v`.
std::optional<std::int64_t> mapped_memory_limit();
// How many threads leave most of the memory and of the allowed processes for other work.
std::int64_t affordable_threads();

// The least value of a control file in the groups of `membership`, as /proc/self/cgroup gives it, and those above them.
// `old_name` is the file's name in version 1.
std::optional<std::int64_t> control_group_limit(const fs::path& root, std::string_view membership,
                                                std::string_view name, std::string_view old_name);

}  // namespace rowcall
