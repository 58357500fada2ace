#include "service/notifications/smtp.h"

#include <array>

#include <curl/curl.h>
#include <fmt/format.h>

#include "base/finally.h"
#include "base/loaded_library.h"
#include "base/text.h"

#define CURL_CALL(name) LOADED("libcurl.so.4", curl_##name)

namespace rowcall::service {
namespace {

using Tls = bundle::MailServer::Tls;

std::size_t give_bytes(char* buffer, std::size_t size, std::size_t count, void* source) {
  auto& rest = *static_cast<std::string_view*>(source);
  const std::size_t given = rest.copy(buffer, size * count);
  rest.remove_prefix(given);
  return given;
}

// Keeps the server's last refusal, which says more than the library does.
std::size_t take_reply(char* line, std::size_t size, std::size_t count, void* refusal) {
  const std::string_view reply(line, size * count);
  if (reply.starts_with('4') || reply.starts_with('5')) *static_cast<std::string*>(refusal) = trim(reply);
  if (reply.starts_with("250")) static_cast<std::string*>(refusal)->clear();
  return reply.size();
}

int is_stopped(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

SendOutcome send_mail(const bundle::MailServer& server, const std::string& password, const std::string& to,
                      std::string_view mail, const std::stop_token& stop) {
  std::array<char, CURL_ERROR_SIZE> error{};
  std::string refusal;
  CURL* client = CURL_CALL(easy_init)();
  curl_slist* recipients = CURL_CALL(slist_append)(nullptr, to.c_str());
  const Finally freeing([&] {
    CURL_CALL(easy_cleanup)(client);
    CURL_CALL(slist_free_all)(recipients);
  });
  CURLcode result = CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (result == CURLE_OK) result = CURL_CALL(easy_setopt)(client, option, value);
  };
  set(CURLOPT_ERRORBUFFER, error.data());
  set(CURLOPT_URL, fmt::format("{}://{}", server.tls == Tls::implicit ? "smtps" : "smtp", server.endpoint).c_str());
  set(CURLOPT_USE_SSL, static_cast<long>(server.tls == Tls::none ? CURLUSESSL_NONE : CURLUSESSL_ALL));
  if (!server.ca_file.empty()) set(CURLOPT_CAINFO, server.ca_file.c_str());
  if (server.password) {
    set(CURLOPT_USERNAME, server.user.c_str());
    set(CURLOPT_PASSWORD, password.c_str());
  }
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 15L);
  set(CURLOPT_TIMEOUT, static_cast<long>(mail_try_time.count()));
  set(CURLOPT_MAIL_FROM, server.from.c_str());
  set(CURLOPT_MAIL_RCPT, recipients);
  set(CURLOPT_UPLOAD, 1L);
  set(CURLOPT_READFUNCTION, give_bytes);
  set(CURLOPT_READDATA, &mail);
  set(CURLOPT_HEADERFUNCTION, take_reply);
  set(CURLOPT_HEADERDATA, &refusal);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, is_stopped);
  set(CURLOPT_XFERINFODATA, &stop);
  if (result == CURLE_OK) result = CURL_CALL(easy_perform)(client);
  if (result == CURLE_OK) return {};
  if (refusal.empty()) return {error[0] != 0 ? error.data() : CURL_CALL(easy_strerror)(result)};
  // 5.7 is of policy, such as a relay that wants a password, which the settings can mend. Old servers have no code.
  const std::string words = to_lower(refusal);
  const bool is_of_policy = words.find("5.7.", 3) != std::string::npos || words.find("relay") != std::string::npos ||
                            words.find("authenticat") != std::string::npos;
  const bool is_hopeless = refusal.starts_with("55") && !is_of_policy;
  return {fmt::format("the mail server answered '{}'", printable(first_characters(refusal, 300))), is_hopeless};
}

}  // namespace rowcall::service
