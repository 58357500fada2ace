#include "service/notifications/http_post.h"

#include "base/http_library.h"

namespace rowcall::service {

SendOutcome post_json(const std::string& server, const std::string& target, const std::string& body,
                      const std::stop_token& stop) {
  using namespace std::chrono_literals;
  httplib::Client client(server);
  if (!client.is_valid()) return {"its URL cannot be used"};
  client.set_connection_timeout(3s);
  client.set_read_timeout(10s);
  client.set_write_timeout(10s);
  client.set_max_timeout(10s);
  // The library encodes a query anew, which breaks a signed URL. This is called with the request line in its buffer.
  client.set_header_writer([&](httplib::Stream& stream, httplib::Headers& headers) {
    dynamic_cast<httplib::detail::BufferStream&>(stream) = {};
    httplib::detail::write_request_line(stream, "POST", target);
    return httplib::detail::write_headers(stream, headers);
  });

  int status = 0;
  httplib::Request request;
  request.method = "POST";
  request.path = "/";
  request.headers = {{"Content-Type", "application/json"}, {"User-Agent", "Rowcall"}};
  request.body = body;
  request.response_handler = [&](const httplib::Response& response) {
    status = response.status;
    return false;  // The body is of no use, and may have no end.
  };
  const std::stop_callback hanging_up(stop, [&] { client.stop(); });
  if (stop.stop_requested()) return {"there was no time left"};
  const httplib::Result result = client.send(request);
  if (result) status = result->status;
  if (status == 0) return {httplib::to_string(result.error())};
  return {status / 100 == 2 ? "" : "it answered with status " + std::to_string(status),
          status == 400 || status == 413 || status == 422};
}

}  // namespace rowcall::service
