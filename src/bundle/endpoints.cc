#include "bundle/endpoints.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"

namespace rowcall::bundle {

bool consists_of(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || signs.find(each) != std::string_view::npos;
  });
}

std::optional<std::string> host_and_port(std::string_view address, std::int64_t usual_port) {
  const bool is_ipv6 = address.starts_with('[');
  const std::size_t colon = address.find(':', is_ipv6 ? address.find(']') : 0);
  const std::string_view host = address.substr(0, colon);
  const auto port = colon == std::string_view::npos ? usual_port : parse_integer(address.substr(colon + 1)).value_or(0);
  const bool is_host =
      is_ipv6 ? host.ends_with(']') && consists_of(host.substr(1, host.size() - 2), ":.") : consists_of(host, "-._");
  return is_host && port >= 1 && port <= 65'535 ? std::optional(fmt::format("{}:{}", host, port)) : std::nullopt;
}

bool is_loopback(std::string_view endpoint) {
  const std::string_view host = endpoint.substr(0, endpoint.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string_view::npos);
}

std::optional<model::Cluster::Secret> read_secret(const model::Node& given, model::Report& report) {
  if (given.is_null()) return std::nullopt;
  if (!given.is_map() || given.children.size() != 2 || given["scope"].text.empty() || given["key"].text.empty()) {
    report.error(given.name_spot(), "INVALID_VALUE",
                 fmt::format("'{}' must name a secret, as {{scope: SCOPE, key: KEY}}", given.key),
                 "store its value with `rowcall secrets put SCOPE KEY`");
  }
  return model::Cluster::Secret{given["scope"].text, given["key"].text};
}

}  // namespace rowcall::bundle
