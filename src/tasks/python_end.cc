#include "tasks/python_end.h"

#include <thread>

#include <sys/eventfd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/finally.h"

namespace rowcall::tasks {

void while_silent(std::vector<pollfd> watched, const std::function<void(const std::stop_token&)>& work) {
  std::stop_source abandoned;
  const Descriptor done(eventfd(0, EFD_CLOEXEC));
  if (!done) throw system_failure("watch a Python process");
  watched.push_back({done.get(), POLLIN, 0});
  const std::jthread watcher([&] {
    while (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
    }
    if (watched.back().revents == 0) abandoned.request_stop();
  });
  const Finally waking([&] { eventfd_write(done.get(), 1); });
  work(abandoned.get_token());
}

}  // namespace rowcall::tasks
