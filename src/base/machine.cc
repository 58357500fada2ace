#include "base/machine.h"

#include <algorithm>
#include <fstream>
#include <iterator>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"

namespace rowcall {
namespace {

using Limit = std::optional<std::int64_t>;

Limit least(Limit left, Limit right) { return left && right ? std::min(left, right) : left ? left : right; }

std::string content_of(const fs::path& file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

Limit process_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? Limit() : static_cast<std::int64_t>(limit.rlim_cur);
}

Limit own_group_limit(std::string_view name, std::string_view old_name) {
  return control_group_limit("/sys/fs/cgroup", content_of("/proc/self/cgroup"), name, old_name);
}

std::int64_t stack_bytes() {
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return static_cast<std::int64_t>(bytes);
}

}  // namespace

Limit control_group_limit(const fs::path& root, std::string_view membership, std::string_view name,
                          std::string_view old_name) {
  const std::string_view controller = name.substr(0, name.find('.'));
  Limit limit;
  for (const std::string& line : split(membership, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3 || (!fields[1].empty() && fields[1] != controller)) continue;
    fs::path group = root / fields[1];
    for (const std::string& step : split(line.substr(fields[0].size() + fields[1].size() + 2), '/')) {
      group /= step;
      limit = least(limit, parse_integer(trim(content_of(group / (fields[1].empty() ? name : old_name)))));
    }
  }
  return limit;
}

std::int64_t resident_memory_limit() {
  return least(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), own_group_limit("memory.max", "memory.limit_in_bytes"))
      .value();
}

Limit mapped_memory_limit() { return least(process_limit(RLIMIT_DATA), process_limit(RLIMIT_AS)); }

std::int64_t affordable_threads() {
  Limit possible = least(process_limit(RLIMIT_NPROC), own_group_limit("pids.max", "pids.max"));
  if (const Limit memory = mapped_memory_limit()) possible = least(possible, *memory / stack_bytes());
  // An attempt in Python has a second thread, and a process with threads of its own.
  constexpr std::int64_t share = 8;
  return std::max<std::int64_t>(possible.value_or(INT64_MAX) / share, 2);
}

}  // namespace rowcall
