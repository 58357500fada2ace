#include "api/http_server.h"

#include <fmt/format.h>

#include "api/access.h"
#include "api/connection_threads.h"
#include "api/deadlines.h"
#include "api/gateway.h"
#include "base/finally.h"
#include "base/http_library.h"
#include "base/machine.h"

namespace rowcall::api {
namespace {

using namespace std::chrono_literals;

constexpr auto time_for_head = 10s;
constexpr auto time_for_body = 60s;  // Each way.
constexpr std::size_t connections_max = 512;

// The library gives each connection a thread, and does not tell handlers its socket.
thread_local int this_socket = -1;
thread_local bool this_uses_tls = false;

Request request_of(const httplib::Request& incoming) {
  Request request{incoming.method, incoming.path, {incoming.params.begin(), incoming.params.end()}};
  for (const auto& [name, value] : incoming.headers) request.headers[to_lower(name)] = value;
  request.peer = incoming.remote_addr;
  request.uses_tls = this_uses_tls || request.header("x-forwarded-proto") == "https";
  return request;
}

// A request that gives no length has no body. The library would read one until the client hangs up.
void state_length(httplib::Request& incoming) {
  if (!incoming.has_header("Content-Length") && !incoming.has_header("Transfer-Encoding"))
    incoming.set_header("Content-Length", "0");
}

void send(Response response, httplib::Response& outgoing) {
  outgoing.status = response.status;
  for (const auto& [name, value] : response.headers) outgoing.set_header(name, value);
  if (!outgoing.has_header("Cache-Control")) outgoing.set_header("Cache-Control", "no-store");
  if (!outgoing.has_header("Content-Security-Policy"))
    outgoing.set_header("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
  outgoing.set_header("X-Content-Type-Options", "nosniff");
  outgoing.set_header("Referrer-Policy", "same-origin");
  if (response.file_bytes == 0) return outgoing.set_content(std::move(response.body), response.type);
  outgoing.status = -1;  // The library answers 200, or 206 to a request for a range.
  const auto provide = [file = response.file](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
    std::array<char, 65'536> block{};
    const ssize_t count = pread(file->get(), block.data(), std::min(size, block.size()), static_cast<off_t>(offset));
    return count > 0 && sink.write(block.data(), count);
  };
  outgoing.set_content_provider(response.file_bytes, response.type, provide);
}

void read_body(const httplib::Request& incoming, const httplib::ContentReader& reader, Request& request) {
  std::size_t size = incoming.get_header_value_u64("Content-Length");
  bool is_whole = false;
  if (size <= body_bytes_max) {
    size = 0;
    std::string* part = &request.body;
    const auto take = [&](const char* bytes, std::size_t count) {
      part->append(bytes, count);
      return (size += count) <= body_bytes_max;
    };
    const auto begin_part = [&](const httplib::FormData& header) {
      (part = &request.form[header.name])->clear();
      return true;
    };
    is_whole = incoming.is_multipart_form_data() ? reader(begin_part, take) : reader(take);
  }
  if (size > body_bytes_max) {
    throw Refusal(413, "REQUEST_TOO_LARGE",
                  fmt::format("the body is over the limit of {} MiB", body_bytes_max / limits::mebibyte));
  }
  if (!is_whole) throw Refusal(400, "MALFORMED_REQUEST", "the body is malformed, or did not arrive whole in time");
}

std::unique_ptr<httplib::SSLServer> load_certificate(const Settings& settings) {
  if (!settings.uses_tls() && !settings.local_certificate) return nullptr;
  const auto [certificate, key] =
      settings.local_certificate.value_or(LocalCertificate{settings.certificate, settings.private_key});
  auto holder = std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str(), nullptr, nullptr, "");
  if (holder->is_valid()) return holder;
  throw UsageError("INVALID_CERTIFICATE", "cannot use this certificate with the key " + key.string(),
                   {certificate.string()},
                   "both must be readable PEM files that belong together, the key with no password");
}

// It waits for the first byte, as long as the connection's deadline allows.
bool begins_with_handshake(int socket) {
  constexpr char handshake = 0x16;
  pollfd wanted{socket, POLLIN, 0};
  char first = 0;
  return poll(&wanted, 1, -1) > 0 && recv(socket, &first, 1, MSG_PEEK) == 1 && first == handshake;
}

}  // namespace

// It serves each connection itself, which is the only way to learn the socket and so to give it a deadline.
class HttpServer::Listener : public httplib::Server {
 public:
  explicit Listener(Site& site) : site_(site), certificate_(load_certificate(site.settings)) {
    new_task_queue = [] { return new ConnectionThreads(std::min<std::size_t>(connections_max, affordable_threads())); };
    set_tcp_nodelay(true);
    // The library's default would let a second server take the same port.
    set_socket_options([](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    set_payload_max_length(2 * body_bytes_max);
    const auto plain = [this](const auto& incoming, auto& outgoing) { serve(incoming, outgoing, nullptr); };
    const auto with_body = [this](const auto& incoming, auto& outgoing, const auto& reader) {
      serve(incoming, outgoing, &reader);
    };
    const std::string any_path = R"([\s\S]*)";
    Get(any_path, plain).Options(any_path, plain);
    Post(any_path, Handler(plain))
        .Put(any_path, Handler(plain))
        .Patch(any_path, Handler(plain))
        .Delete(any_path, Handler(plain));
    const HandlerWithContentReader reading = with_body;
    Post(any_path, reading).Put(any_path, reading).Patch(any_path, reading).Delete(any_path, reading);
    set_error_handler([](const httplib::Request&, httplib::Response& outgoing) {
      if (!outgoing.body.empty()) return;
      send(error_response(Refusal(outgoing.status, "MALFORMED_REQUEST", httplib::status_message(outgoing.status))),
           outgoing);
    });
  }

  void start() {
    thread_ = std::jthread([this] { listen_after_bind(); });
    wait_until_ready();
  }
  void finish() {
    stop();
    deadlines_.hurry();
    thread_.join();
  }

 private:
  void serve(const httplib::Request& incoming, httplib::Response& outgoing, const httplib::ContentReader* reader) {
    deadlines_.clear(this_socket);
    send(answer(site_, request_of(incoming),
                [&](Request& request) {
                  if (reader == nullptr) return;
                  deadlines_.set(this_socket, time_for_body);
                  read_body(incoming, *reader, request);
                  deadlines_.clear(this_socket);
                }),
         outgoing);
    deadlines_.set(this_socket, outgoing.status >= 400 ? time_for_head : time_for_body);
  }

  bool process_and_close_socket(int socket) override {
    namespace detail = httplib::detail;
    namespace tls = httplib::tls;
    this_socket = socket;
    deadlines_.set(socket, time_for_head);
    const Finally closing([&] {
      deadlines_.clear(socket);
      detail::shutdown_socket(socket);
      detail::close_socket(socket);
    });
    std::string peer;
    int peer_port = 0;
    detail::get_remote_ip_and_port(socket, peer, peer_port);
    const auto exchange = [&](httplib::Stream& stream, bool is_last, bool& is_closed) {
      deadlines_.set(socket, time_for_head);
      const bool went_well = process_request(stream, peer, peer_port, "", 0, is_last, is_closed, state_length);
      deadlines_.set(socket, time_for_head);
      return went_well;
    };
    const auto seconds = time_for_head.count();
    this_uses_tls = site_.settings.uses_tls() || (certificate_ && begins_with_handshake(socket));
    if (!this_uses_tls) {
      return detail::process_server_socket(svr_sock_, socket, keep_alive_max_count_, keep_alive_timeout_sec_, seconds,
                                           0, seconds, 0, exchange);
    }
    const std::unique_ptr<void, void (*)(tls::session_t)> session(
        tls::create_session(certificate_->tls_context(), socket), tls::free_session);
    const bool went_well = session && tls::accept_nonblocking(session.get(), socket, seconds, 0, nullptr) &&
                           detail::process_server_socket_ssl(svr_sock_, session.get(), socket, keep_alive_max_count_,
                                                             keep_alive_timeout_sec_, seconds, 0, seconds, 0, exchange);
    if (went_well) tls::shutdown(session.get(), true);
    return went_well;
  }

  Site& site_;
  std::unique_ptr<httplib::SSLServer> certificate_;  // It never listens.
  Deadlines deadlines_;
  std::jthread thread_;
};

void check_settings(const Settings& settings) {
  if (settings.certificate.empty() != settings.private_key.empty())
    throw UsageError("INVALID_USAGE", "TLS needs both --tls-cert and --tls-key");
  load_certificate(settings);
  if (is_loopback(settings.host)) return;
  if (!settings.uses_tls() && !settings.allows_plain_http) {
    throw UsageError("TLS_REQUIRED", fmt::format("on '{}', tokens would cross the network in the clear", settings.host),
                     {}, "give --tls-cert and --tls-key, or --allow-plain-http if something else encrypts the traffic");
  }
  constexpr std::size_t token_bytes_least = 24;
  if (!settings.token.empty() && settings.token.size() < token_bytes_least) {
    throw UsageError("WEAK_TOKEN",
                     fmt::format("beyond loopback, ROWCALL_TOKEN needs at least {} characters", token_bytes_least), {},
                     "unset it and use `rowcall tokens create NAME`");
  }
}

HttpServer::HttpServer(Site& site) : listener_(std::make_unique<Listener>(site)) {
  const Settings& settings = site.settings;
  errno = EADDRNOTAVAIL;  // A name that does not resolve sets none.
  const bool wants_any = settings.port == 0;
  const int port = wants_any ? listener_->bind_to_any_port(settings.host) : settings.port;
  if (wants_any ? port < 0 : !listener_->bind_to_port(settings.host, port)) {
    Problem problem = system_failure(fmt::format("listen on {} port {}", settings.host, settings.port)).problem();
    problem.hint = "choose another with --host or --port";
    throw Error(std::move(problem));
  }
  const bool is_ipv6 = settings.host.find(':') != std::string::npos;
  url_ = fmt::format("{}://{}:{}", settings.uses_tls() ? "https" : "http",
                     is_ipv6 ? "[" + settings.host + "]" : settings.host, port);
  listener_->start();
}

HttpServer::~HttpServer() { listener_->finish(); }

}  // namespace rowcall::api
