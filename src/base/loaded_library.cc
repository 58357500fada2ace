#include "base/loaded_library.h"

#include <dlfcn.h>

#include "base/error.h"

namespace rowcall {

void* library_function(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_NOW);
  void* function = loaded == nullptr ? nullptr : dlsym(loaded, name);
  if (function == nullptr) throw Error("INSTALLATION_DAMAGED", dlerror());  // NOLINT(concurrency-mt-unsafe)
  return function;
}

}  // namespace rowcall
