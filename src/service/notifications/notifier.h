#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "service/notifications/send_outcome.h"
#include "service/storage/owned_home.h"

namespace rowcall::service {

struct FailedDelivery {
  store::Id run_id = 0;
  std::string destination;
  std::string cause;
  bool is_given_up = false;

  std::string text() const;
};

using Send = std::function<SendOutcome(const store::NotificationRecord&)>;

// Makes one try to deliver a stored notification, and stores what came of it. A failure postpones it, for longer each
// time, until it is a day old.
std::optional<FailedDelivery> deliver(OwnedHome& owner, const store::NotificationRecord& notification, const Send& send,
                                      Millis now);

// Delivers stored notifications in the background for as long as it exists. Each job's go to a destination in order,
// and one that is slow holds up no other.
class Notifier {
 public:
  // The observer is called from any thread. `own_url` is for links, unless the home has a server_url.
  Notifier(OwnedHome& owner, std::function<void(const FailedDelivery&)> observer, std::string own_url);

  // Waits until nothing is due or the time is up, then for any mail under way, and starts no more.
  // Gives the latest failure of each destination that has one.
  std::vector<FailedDelivery> finish(Millis patience_ms);

 private:
  struct Sender {
    store::NotificationRecord notification;
    bool is_done = false;
    std::jthread thread;
  };

  void watch(const std::stop_token& stop);
  std::vector<store::NotificationRecord> waiting();
  void start_senders();
  void send(Sender& sender, const std::stop_token& stop);

  OwnedHome& owner_;
  std::function<void(const FailedDelivery&)> observer_;
  const std::string own_url_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_news_ = false;
  bool is_idle_ = false;
  bool is_finished_ = false;
  std::map<std::string, FailedDelivery> failures_;  // By destination.
  std::map<store::Id, Sender> senders_;
  std::jthread watcher_;
};

}  // namespace rowcall::service
