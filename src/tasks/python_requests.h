#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "tasks/arrow_link.h"

namespace rowcall::tasks {

class NotebookRequests;

// What the requests of one Python process are answered from. Without a context, it can request nothing.
struct RequestScope {
  PythonEnd& python;
  ArrowLink& arrow;
  Context* context;
  NotebookRequests* notebook;
  std::size_t& value_bytes;  // Of its task values.
};

// Sends the parts (P) of a request's reply, and gives the last frame for the caller to send. Its first byte says
// whether that is the answer (A) or a failure (F), or that Python must wait and ask again (W).
std::string reply_to(const std::string& kind, const nlohmann::json& request, const RequestScope& scope);

Error too_large(std::string_view subject, std::size_t limit);

}  // namespace rowcall::tasks
