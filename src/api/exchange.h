#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

// A request and its answer, apart from the library that carries them.
namespace rowcall::api {

inline constexpr std::size_t body_bytes_max = 32 * limits::mebibyte;

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string path;  // Decoded.
  Pairs query;
  TextMap headers;  // Names are in lower case.
  std::string peer;
  bool uses_tls = false;  // As the client says or sees it, which is only good for the addresses that it is given.
  std::string body;
  TextMap form;  // The parts of a multipart body, by name.

  std::string header(std::string_view name) const;
  bool only_reads() const { return method == "GET" || method == "HEAD"; }
};

struct Response {
  Response(const Json& json) : body(to_text(json)) {}
  Response(std::string bytes, std::string content_type) : body(std::move(bytes)), type(std::move(content_type)) {}

  int status = 200;
  std::string body;
  std::string type = "application/json";
  Pairs headers;
  std::shared_ptr<Descriptor> file;  // Sent in the place of the body, without being held in memory.
  std::size_t file_bytes = 0;
};

inline Response json_response(std::string json_text) { return {std::move(json_text), "application/json"}; }
inline Response done() { return Json::object(); }

// An error whose status is chosen by the route. Its code is one of Databricks' `error_code` values.
class Refusal : public Error {
 public:
  Refusal(int status, std::string code, std::string message)
      : Error(std::move(code), std::move(message)), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

Refusal invalid(std::string message);
Refusal not_found(std::string message);
// For what Databricks has and Rowcall lacks. `what` completes "Rowcall does not support".
Refusal not_implemented(std::string_view what);

// In the shape that Databricks' SDK reads. Rowcall's own code, place and hint are under `problems`.
Response error_response(const std::exception& failure);

}  // namespace rowcall::api
