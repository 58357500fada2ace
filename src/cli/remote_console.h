#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cli/console.h"

namespace rowcall::cli {

// A guest's terminal, as the owner sees it. If the guest goes away, its command goes on unseen.
class RemoteConsole : public Console {
 public:
  RemoteConsole(int socket, Terminal terminal);
  ~RemoteConsole() override;

  bool awaits_line();
  // From now on, `ask` gives a dismissal in the place of waiting.
  void dismiss();
  // Whether it has given one.
  bool is_handing_over() const { return is_handing_over_; }
  void hand_over(std::string_view state) override;

 private:
  bool write(Stream stream, std::string_view text) override;
  std::optional<TypedLine> read_line(std::string_view prompt, Patience patience) override;
  void listen();

  int socket_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<TypedLine> line_;
  bool input_has_ended_ = false;
  bool is_asking_ = false;
  bool is_dismissed_ = false;
  std::atomic<bool> is_handing_over_ = false;
  std::jthread listener_;
};

}  // namespace rowcall::cli
