#include "cli/guest_protocol.h"

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "tasks/interpreters.h"

namespace rowcall::cli {
namespace {

// Arguments and the environment may hold any byte but this one.
std::string pack(const std::vector<std::string>& fields) {
  std::string packed;
  for (const std::string& field : fields) packed += field + '\0';
  return packed;
}

std::vector<std::string> unpack(std::string_view packed) {
  std::vector<std::string> fields = split(packed, '\0');
  fields.pop_back();
  return fields;
}

template <typename Call>
Descriptor socket_at(const std::string& path, Call call) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    errno = ENAMETOOLONG;
    return {};
  }
  path.copy(address.sun_path, path.size());
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return made && call(made.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) ? std::move(made)
                                                                                         : Descriptor();
}

std::shared_ptr<const PythonLink> receive_python_link(int socket) {
  std::array<int, 2> numbers{};
  char byte = 0;
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> rights{};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
  const cmsghdr* header = recvmsg(socket, &message, MSG_CMSG_CLOEXEC) > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (header == nullptr || header->cmsg_len != CMSG_LEN(sizeof numbers))
    throw Error("IO_ERROR", "the home's owner cannot take Python's socket", {}, "it may be at its limit on open files");
  std::memcpy(numbers.data(), CMSG_DATA(header), sizeof numbers);
  return std::make_shared<const PythonLink>(Descriptor(numbers[0]), Descriptor(numbers[1]));
}

}  // namespace

bool send_message(int socket, Word word, std::string_view text) {
  return send_frame(socket, static_cast<char>(word) + std::string(text));
}

std::optional<Message> receive_message(int socket) {
  const auto frame = receive_frame(socket);
  if (!frame || frame->empty()) return std::nullopt;
  return Message{static_cast<Word>(frame->front()), frame->substr(1)};
}

bool send_visit(int socket, const Invocation& invocation, const Terminal& terminal) {
  const PythonLink* link = invocation.python_link.get();
  std::vector<std::string> facts{invocation.folder.string()};
  for (const int number : {int{terminal.takes_input}, terminal.out_columns, terminal.err_columns,
                           int{terminal.has_colour}, int{invocation.input.has_value()}, int{link != nullptr}}) {
    facts.push_back(std::to_string(number));
  }
  std::vector<std::string> environment;
  environment.reserve(invocation.environment.size());
  for (const auto& [name, value] : invocation.environment) environment.push_back(fmt::format("{}={}", name, value));
  return send_frame(socket, pack(facts)) && send_frame(socket, pack(invocation.arguments)) &&
         send_frame(socket, pack(environment)) && send_frame(socket, invocation.handed_over) &&
         send_frame(socket, invocation.input.value_or("")) &&
         (link == nullptr || tasks::send_descriptors(socket, std::array{link->socket.get(), link->bell.get()}));
}

std::optional<Visit> receive_visit(int socket) {
  const auto packed_facts = receive_frame(socket);
  const auto arguments = receive_frame(socket);
  const auto environment = receive_frame(socket);
  const auto handed_over = receive_frame(socket);
  auto input = receive_frame(socket);
  if (!input) return std::nullopt;
  const std::vector<std::string> facts = unpack(*packed_facts);
  const auto number = [&](std::size_t fact) { return std::stoi(facts.at(fact)); };
  return Visit{{unpack(*arguments), facts.at(0), parse_environment(unpack(*environment)),
                number(5) != 0 ? std::move(input) : std::nullopt, *handed_over,
                number(6) != 0 ? receive_python_link(socket) : nullptr},
               {number(1) != 0, number(2), number(3), number(4) != 0}};
}

Descriptor listen_at(const std::string& path) {
  // The file takes the socket's mode as it is made, so it is never open to others.
  return socket_at(path, [](int socket, const sockaddr* address, socklen_t size) {
    return fchmod(socket, 0600) == 0 && bind(socket, address, size) == 0 && listen(socket, SOMAXCONN) == 0;
  });
}

Descriptor connect_to(const std::string& path) {
  return socket_at(
      path, [](int socket, const sockaddr* address, socklen_t size) { return connect(socket, address, size) == 0; });
}

bool is_same_user(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace rowcall::cli
