#pragma once

namespace rowcall {

// A library that few commands need is loaded on first use, since linking it would slow them all. Throws Error.
void* library_function(const char* library, const char* name);

// A function of that library, under its own type.
#define LOADED(library, name)                                                                           \
  ([] {                                                                                                 \
    static const auto function = reinterpret_cast<decltype(&::name)>(library_function(library, #name)); \
    return function;                                                                                    \
  }())

}  // namespace rowcall
