#pragma once

#include <memory>
#include <stop_token>

#include <nlohmann/json_fwd.hpp>

#include "tasks/context.h"
#include "tasks/python_end.h"

namespace rowcall::tasks {

// Rows between a worker and its SQL session: a query's result, local data, and the calls of UDFs.
//
// A statement runs only while the worker waits for a reply, to the request that runs it or, in a SQL cell, to "ready".
// So a call is a pair of frames (C) inside that reply, which the worker answers before it reads on.
class ArrowLink {
 public:
  explicit ArrowLink(PythonEnd& worker);
  ArrowLink(const ArrowLink&) = delete;
  ArrowLink& operator=(const ArrowLink&) = delete;
  // The session may outlive the worker. Its functions then fail.
  ~ArrowLink();

  // Sends the columns as a part, and then the rows in parts of about 1 MiB.
  void fetch(Context& context, const warehouse::Script& script, const std::stop_token& stop);
  // Gives the session the rows or the function of the request, or takes rows back. Each batch of rows follows the
  // request in a frame.
  std::nullptr_t register_object(const std::string& kind, const nlohmann::json& request, Context& context);

 private:
  class Line;

  void stream(warehouse::Session& session, const warehouse::Script& script, const std::stop_token& stop,
              const std::function<void(std::string)>& keep);
  void register_rows(const nlohmann::json& request, Context& context);
  void register_function(const nlohmann::json& request, warehouse::Session& session);

  std::shared_ptr<Line> line_;
};

}  // namespace rowcall::tasks
