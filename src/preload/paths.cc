// A library that is preloaded into Python and the programs that it starts, so that /Volumes, /dbfs and /Workspace
// lead to their folders without root or a mount. It wraps the C library's functions that take a path.
//
// ROWCALL_PATHS holds lines in pairs: a path, then its folder. The first that fits wins.
//
// ROWCALL_FILE_LOG is a letter and a file, to which each change of a file is appended, and after `r` each read too.
// warehouse/journal/own_files.h says why.
//
// Programs call these between fork and exec and in signal handlers, so nothing here allocates. No header that
// declares a wrapped function is included, which lets the wrappers treat other arguments as plain words.
#include <cstddef>
#include <initializer_list>

#include <dlfcn.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <string.h>  // NOLINT(modernize-deprecated-headers)
#include <sys/syscall.h>

extern "C" {
char* getenv(const char* name);
long syscall(long number, ...);
int* __errno_location();  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
int snprintf(char* text, std::size_t size, const char* format, ...);
}

namespace {

using Word = long;

// std::atomic may call into the C++ library, which this must not bring into other programs.
template <typename Value>
struct Shared {
  Value get() const { return __atomic_load_n(&value, __ATOMIC_RELAXED); }
  void set(Value given) { __atomic_store_n(&value, given, __ATOMIC_RELAXED); }

  Value value{};
};

// Whether this process has opened a folder that may hold volumes or mounts, from which a relative path may lead into
// one.
Shared<bool> is_above_mapped;

// What follows `prefix` in the path, if that is whole names.
const char* rest_after(const char* path, const char* prefix, std::size_t length) {
  return strncmp(path, prefix, length) == 0 && (path[length] == '/' || path[length] == '\0') ? path + length : nullptr;
}

struct Entry {
  const char* path = nullptr;
  std::size_t path_length = 0;
  const char* folder = nullptr;
  int folder_length = 0;
};

Entry entry_for(const char* path) {
  for (const char* line = getenv("ROWCALL_PATHS"); line != nullptr && *line != '\0';) {
    const char* folder = strchr(line, '\n');
    const char* end = folder == nullptr ? nullptr : strchr(folder + 1, '\n');
    if (end == nullptr) break;
    const Entry entry{line, static_cast<std::size_t>(folder - line), folder + 1, static_cast<int>(end - folder - 1)};
    if (rest_after(path, entry.path, entry.path_length) != nullptr) return entry;
    line = end + 1;
  }
  return {};
}

// Gives false if it has no name.
bool read_folder_name(int folder, char (&name)[PATH_MAX]) {
  char link[32] = "/proc/self/cwd";
  if (folder != AT_FDCWD) snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
  const long length = syscall(SYS_readlinkat, AT_FDCWD, link, name, sizeof name - 1);
  if (length >= 0) name[length] = '\0';
  return length >= 0;
}

enum class Use : char { none = 0, read = 'r', change = 'w', new_folder = 'd' };

Use use_of_flags(Word flags) {
  if ((flags & (O_DIRECTORY | O_PATH)) != 0) return Use::none;
  return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? Use::read : Use::change;
}

Use use_of_mode(Word mode) {
  const auto* letters = reinterpret_cast<const char*>(mode);  // NOLINT(performance-no-int-to-ptr)
  return strpbrk(letters, "wa+") == nullptr ? Use::read : Use::change;
}

// Apart, so that calls which log nothing do not pay for its stack.
[[gnu::noinline]] void append_to_log(const char* log, Use use, const char* path, int start) {
  const int error = *__errno_location();
  char folder[PATH_MAX] = "";
  char entry[PATH_MAX];
  if (*path == '/' || read_folder_name(start, folder)) {
    const int length = snprintf(entry, sizeof entry, "%c%s/%s", static_cast<char>(use), folder, path + (*path == '/'));
    const long file = syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0 && length < PATH_MAX) syscall(SYS_write, file, entry, length + 1);
    if (file >= 0) syscall(SYS_close, file);
  }
  *__errno_location() = error;
}

class LocalPath {
 public:
  explicit LocalPath(const char* path, int start = AT_FDCWD) : result_(path), start_(start) {
    if (path == nullptr || *path == '\0') return;
    if (*path != '/' ? is_above_mapped.get() && spell_out(path, start) : copy_if_ours(path)) translate();
  }

  const char* get() const { return result_; }

  // A read counts even if it failed, since the file may have been there before.
  void log(Use use, bool has_succeeded) const {
    const char* log = use == Use::none || result_ == nullptr ? nullptr : getenv("ROWCALL_FILE_LOG");
    if (log == nullptr || *log == '\0' || (use == Use::read ? *log != 'r' : !has_succeeded)) return;
    append_to_log(log + 1, use, result_, start_);
  }

 private:
  bool copy_if_ours(const char* path) {
    while (path[1] == '/') ++path;
    const bool is_ours = rest_after(path, "/Volumes", 8) != nullptr || rest_after(path, "/dbfs", 5) != nullptr ||
                         rest_after(path, "/Workspace", 10) != nullptr;
    return is_ours && snprintf(text_, sizeof text_, "%s", path) < PATH_MAX;
  }

  // `mkdir -p` and `find` go down one name at a time.
  bool spell_out(const char* path, int start) {
    char folder[PATH_MAX];
    if (*path == '.' || !read_folder_name(start, folder)) return false;
    for (const char* name : {"/Volumes", "/dbfs"}) {
      const Entry root = entry_for(name);
      const char* rest = root.path == nullptr ? nullptr : rest_after(folder, root.folder, root.folder_length);
      if (rest != nullptr) return snprintf(text_, sizeof text_, "%s%s/%s", name, rest, path) < PATH_MAX;
    }
    return false;
  }

  // Above a mount is the rest of DBFS, and not what lies beside the mount's folder.
  void resolve_dots() {
    char* to = text_;
    for (const char* from = text_; *from != '\0';) {
      const std::size_t length = 1 + strcspn(from + 1, "/");
      if (rest_after(from, "/..", 3) != nullptr) {
        if (to > text_) to = static_cast<char*>(memrchr(text_, '/', to - text_));
      } else if (rest_after(from, "/.", 2) == nullptr) {
        memmove(to, from, length);
        to += length;
      }
      from += length;
    }
    if (to == text_) *to++ = '/';
    *to = '\0';
    result_ = text_;
  }

  // Gives the number of names after /Volumes, of which the first three ignore case.
  int tidy() {
    const bool is_volume = text_[1] == 'V';
    int names = 0;
    char* to = text_ + 1;
    for (const char* from = to; *from != '\0'; ++from) {
      if (to[-1] == '/' && *from == '/') continue;
      names += to[-1] == '/' && to > text_ + 1 ? 1 : 0;
      const bool lowers = is_volume && names >= 1 && names <= 3 && *from >= 'A' && *from <= 'Z';
      *to++ = lowers ? static_cast<char>(*from - 'A' + 'a') : *from;
    }
    *to = '\0';
    return names;
  }

  void translate() {
    if (tidy() < 3 && text_[1] == 'V') is_above_mapped.set(true);
    const bool is_dbfs = text_[1] == 'd';
    if (is_dbfs) resolve_dots();
    const Entry entry = entry_for(text_);
    if (entry.path == nullptr) return;
    if (is_dbfs && entry.path_length == strlen("/dbfs")) is_above_mapped.set(true);
    const std::size_t rest_size = strlen(text_ + entry.path_length) + 1;
    if (entry.folder_length + rest_size > sizeof text_) return;
    memmove(text_ + entry.folder_length, text_ + entry.path_length, rest_size);
    memcpy(text_, entry.folder, entry.folder_length);
    result_ = text_;
  }

  const char* result_;
  int start_;
  char text_[PATH_MAX];
};

// The C library has the functions for old programs, such as __xstat, only under their first version.
void* find_next(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
    if (found == nullptr) found = dlvsym(RTLD_NEXT, name, version);
  }
  return found;
}

template <typename... Arguments>
Word call_next(Shared<void*>& next, const char* name, Arguments... arguments) {
  if (next.get() == nullptr) next.set(find_next(name));
  return reinterpret_cast<Word (*)(Arguments...)>(next.get())(arguments...);
}

Word log_both(Word result, const LocalPath& from, Use use, const LocalPath& to) {
  from.log(use, static_cast<int>(result) == 0);
  to.log(Use::change, static_cast<int>(result) == 0);
  return result;
}

// The C library fills in the translated pattern, so the name that it chose is copied back to the caller's.
Word make_temporary(Shared<void*>& next, const char* name, char* pattern, Word second, Word third) {
  const LocalPath local(pattern);
  const Word result = call_next(next, name, local.get(), second, third);
  local.log(Use::change, static_cast<int>(result) >= 0);
  if (local.get() != pattern) {
    const std::size_t length = strlen(strrchr(local.get(), '/') + 1);
    if (length <= strlen(pattern)) memcpy(pattern + strlen(pattern) - length, strrchr(local.get(), '/') + 1, length);
  }
  return result;
}

}  // namespace

// On the 64-bit systems that Rowcall runs on, integers and pointers travel in registers, and one that the caller
// did not fill is harmless to pass on. The label keeps each wrapper's type apart from the compiler's built-in one.
#define WRAPPER(name, parameters, ...)               \
  extern "C" Word wrap_##name parameters asm(#name); \
  extern "C" Word wrap_##name parameters {           \
    static Shared<void*> next;                       \
    __VA_ARGS__;                                     \
  }
#define LOGGED(name, use, has_succeeded)                                                                      \
  WRAPPER(name, (const char* path, Word b, Word c, Word d, Word e), const LocalPath local(path);              \
          const Word result = call_next(next, #name, local.get(), b, c, d, e); local.log(use, has_succeeded); \
          return result)
#define LOGGED_AT(name, use)                                                                               \
  WRAPPER(name, (int start, const char* path, Word c, Word d, Word e), const LocalPath local(path, start); \
          const Word result = call_next(next, #name, start, local.get(), c, d, e);                         \
          local.log(use, static_cast<int>(result) >= 0); return result)
#define PATH(name) LOGGED(name, Use::none, false)
#define PATH_AT(name) LOGGED_AT(name, Use::none)
#define USES(name, use) LOGGED(name, use, static_cast<int>(result) >= 0)
#define OPENS(name) USES(name, use_of_flags(b))
#define OPENS_AT(name) LOGGED_AT(name, use_of_flags(c))
#define OPENS_STREAM(name) LOGGED(name, use_of_mode(b), result != 0)
#define PATH_SECOND(name)                                   \
  WRAPPER(name, (Word a, const char* path, Word c, Word d), \
          return call_next(next, #name, a, LocalPath(path).get(), c, d))
#define PATH_AT_SECOND(name)                                           \
  WRAPPER(name, (Word a, int start, const char* path, Word d, Word e), \
          return call_next(next, #name, a, start, LocalPath(path, start).get(), d, e))
#define TWO_PATHS(name, use)                                                                                 \
  WRAPPER(name, (const char* from, const char* to), const LocalPath first(from); const LocalPath second(to); \
          return log_both(call_next(next, #name, first.get(), second.get()), first, use, second))
#define TWO_PATHS_AT(name, use)                                                      \
  WRAPPER(name, (int start, const char* from, int to_start, const char* to, Word e), \
          const LocalPath first(from, start);                                        \
          const LocalPath second(to, to_start);                                      \
          return log_both(call_next(next, #name, start, first.get(), to_start, second.get(), e), first, use, second))
#define TEMPORARY(name) \
  WRAPPER(name, (char* pattern, Word b, Word c), return make_temporary(next, #name, pattern, b, c))

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
// clang-format off
OPENS(open) OPENS(open64) OPENS(__open_2) OPENS(__open64_2)
OPENS_AT(openat) OPENS_AT(openat64) OPENS_AT(__openat_2) OPENS_AT(__openat64_2)
OPENS_STREAM(fopen) OPENS_STREAM(fopen64) OPENS_STREAM(freopen) OPENS_STREAM(freopen64)
USES(opendir, Use::read) USES(scandir, Use::read) USES(scandir64, Use::read)
USES(creat, Use::change) USES(creat64, Use::change) USES(truncate, Use::change) USES(truncate64, Use::change)
USES(unlink, Use::change) USES(remove, Use::change) USES(rmdir, Use::change) LOGGED_AT(unlinkat, Use::change)
USES(mkdir, Use::new_folder) LOGGED_AT(mkdirat, Use::new_folder)
PATH(stat) PATH(stat64) PATH(lstat) PATH(lstat64) PATH(statfs) PATH(statfs64) PATH(statvfs) PATH(statvfs64)
PATH(access) PATH(eaccess) PATH(euidaccess) PATH(pathconf) PATH(readlink) PATH(realpath) PATH(__realpath_chk)
PATH(canonicalize_file_name) PATH(chdir) PATH(mkfifo)
PATH(chmod) PATH(lchmod) PATH(chown) PATH(lchown) PATH(utime) PATH(utimes)
PATH(getxattr) PATH(lgetxattr) PATH(setxattr) PATH(lsetxattr) PATH(listxattr) PATH(llistxattr)
PATH(removexattr) PATH(lremovexattr) PATH(execv) PATH(execve) PATH(execvp)
PATH_SECOND(__xstat) PATH_SECOND(__xstat64) PATH_SECOND(__lxstat) PATH_SECOND(__lxstat64) PATH_SECOND(symlink)
PATH_AT(fstatat) PATH_AT(fstatat64) PATH_AT(statx) PATH_AT(faccessat) PATH_AT(readlinkat) PATH_AT(fchmodat)
PATH_AT(fchownat) PATH_AT(utimensat)
PATH_AT_SECOND(__fxstatat) PATH_AT_SECOND(__fxstatat64) PATH_AT_SECOND(symlinkat)
TWO_PATHS(rename, Use::change) TWO_PATHS_AT(renameat, Use::change) TWO_PATHS_AT(renameat2, Use::change)
TWO_PATHS(link, Use::read) TWO_PATHS_AT(linkat, Use::read)
TEMPORARY(mkstemp) TEMPORARY(mkstemp64) TEMPORARY(mkostemp) TEMPORARY(mkostemp64)
    // clang-format on
    // NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
