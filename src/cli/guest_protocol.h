#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "cli/console.h"
#include "cli/invocation.h"

// What a guest and the home's owner say to each other. The owner carries out the guest's whole command, and the
// guest is only its terminal, so no command needs a message of its own.
namespace rowcall::cli {

inline constexpr std::string_view protocol_version = "3";

enum class Word : char {
  // From the owner.
  welcome = 'w',  // With the protocol's version. From here on the owner stays until the guest is done.
  out = 'o',
  err = 'e',
  ask = 'a',
  exit = 'x',
  hand_over = 'h',  // After an `ask` whose answer it has not taken.
  // From the guest.
  line = 'l',
  line_abandoned = 'c',
  end_of_input = 'd',
  interrupt = 'i',
};

struct Message {
  Word word;
  std::string text;
};

bool send_message(int socket, Word word, std::string_view text = "");
std::optional<Message> receive_message(int socket);

struct Visit {
  Invocation invocation;
  Terminal terminal;
};

bool send_visit(int socket, const Invocation& invocation, const Terminal& terminal);
std::optional<Visit> receive_visit(int socket);

// Local stream sockets. Only this user can open one that is listened on.
Descriptor listen_at(const std::string& path);
// Empty, with errno set, if it cannot connect.
Descriptor connect_to(const std::string& path);
bool is_same_user(int socket);

}  // namespace rowcall::cli
