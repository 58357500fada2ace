#pragma once

#include "api/input.h"

namespace rowcall::api {

// A cell's title or text. JSON can carry a NUL, and a notebook's file cannot.
inline std::string cell_text(const Input& input) {
  std::string text = input.text();
  if (text.find('\0') != std::string::npos) throw input.refuse("holds a NUL character, which a notebook cannot");
  return text;
}

}  // namespace rowcall::api
