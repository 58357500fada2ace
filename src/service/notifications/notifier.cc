#include "service/notifications/notifier.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "bundle/destinations.h"
#include "bundle/home_settings.h"
#include "service/notifications/http_post.h"
#include "service/notifications/message.h"
#include "service/notifications/notifications.h"
#include "service/notifications/smtp.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using namespace std::chrono_literals;

constexpr Millis first_delay_ms = 1000;
constexpr Millis delay_max_ms = Millis{10} * 60 * 1000;
constexpr Millis age_max_ms = Millis{24} * 60 * 60 * 1000;
constexpr std::size_t senders_max = 16;

SendOutcome try_mail(const Home& home, const store::NotificationRecord& notification, const std::string& url,
                     const std::stop_token& stop) {
  const std::optional<bundle::MailServer> server = bundle::mail_server_of(home.folder());
  // One that has been tried had a server, so the settings may only be in the middle of an edit.
  if (!server) return {notification.failures > 0 ? "the home names no server for e-mail" : ""};
  const std::string address = notification.destination.substr(mail_prefix.size());
  if (!bundle::is_mail_address(address)) return {"that is no e-mail address", true};
  const std::string password =
      server->password ? home.locations().secrets(server->password->scope, server->password->key) : "";
  return send_mail(*server, password, address, mail_for(notification.body, url, server->from, address), stop);
}

// The settings are read for each try, so that mending them helps what is already waiting.
SendOutcome try_once(OwnedHome& owner, const store::NotificationRecord& notification, const std::string& own_url,
                     const std::stop_token& stop) {
  const Home& home = owner.home();
  std::string folder = notification.folder;
  owner.peek([&](store::Store& store) {
    if (const auto job = folder.empty() ? store.find_job(notification.job_id) : std::nullopt)
      folder = job->origin.folder;
  });
  try {
    const std::string given_url = bundle::server_url_of(home.folder());
    const std::string& url = given_url.empty() ? own_url : given_url;
    if (notification.destination.starts_with(mail_prefix)) return try_mail(home, notification, url, stop);
    const bundle::Destinations destinations = bundle::destinations_of(home.folder() / folder, home.folder());
    const auto found = destinations.find(notification.destination);
    if (found == destinations.end()) return {"no rowcall.yml gives it a usable 'url' and 'type'"};
    const auto& [server, target, form] = found->second;
    return post_json(server, target, body_for(form, notification.body, url), stop);
  } catch (const Error& error) {
    return {summarize(error.problem())};
  }
}

}  // namespace

std::string FailedDelivery::text() const {
  return fmt::format(
      "A notification of run {} {} to '{}': {}.", run_id, is_given_up ? "was never delivered" : "is not yet delivered",
      printable(destination.substr(destination.starts_with(mail_prefix) ? mail_prefix.size() : 0)), cause);
}

std::optional<FailedDelivery> deliver(OwnedHome& owner, const store::NotificationRecord& notification, const Send& send,
                                      Millis now) {
  const SendOutcome outcome = send(notification);
  const FailedDelivery failure{notification.run_id, notification.destination, outcome.failure,
                               outcome.is_hopeless || now - notification.create_time >= age_max_ms};
  owner.write([&](store::Store& store) {
    if (outcome.failure.empty() || failure.is_given_up) {
      store.delete_notification(notification.id);
    } else {
      const Millis delay = std::min(first_delay_ms << std::min(notification.failures, 20), delay_max_ms);
      store.postpone_notification(notification.id, now + delay);
    }
    if (!outcome.failure.empty() && failure.is_given_up && store.find_run(failure.run_id))
      store.add_warning(failure.run_id, failure.text());
  });
  return outcome.failure.empty() ? std::nullopt : std::optional(failure);
}

Notifier::Notifier(OwnedHome& owner, std::function<void(const FailedDelivery&)> observer, std::string own_url)
    : owner_(owner),
      observer_(std::move(observer)),
      own_url_(std::move(own_url)),
      watcher_(std::bind_front(&Notifier::watch, this)) {}

std::vector<FailedDelivery> Notifier::finish(Millis patience_ms) {
  std::unique_lock lock(mutex_);
  is_idle_ = false;
  has_news_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::milliseconds(patience_ms), [&] { return is_idle_; });
  // A mail that is cut off may have arrived, and unlike a webhook's receiver its reader would get it twice.
  is_finished_ = true;
  changed_.wait_for(lock, mail_try_time, [&] {
    return std::ranges::none_of(senders_, [](const auto& entry) {
      return !entry.second.is_done && entry.second.notification.destination.starts_with(mail_prefix);
    });
  });
  for (const auto& [id, sender] : senders_) {
    const std::string& destination = sender.notification.destination;
    if (!sender.is_done) failures_[destination] = {sender.notification.run_id, destination, "it has not answered"};
  }
  for (const store::NotificationRecord& left : waiting()) {
    const char* cause = left.failures > 0 ? "an earlier try failed" : "there was no time left";
    failures_.try_emplace(left.destination, left.run_id, left.destination, cause);
  }
  std::vector<FailedDelivery> failures;
  failures.reserve(failures_.size());
  for (const auto& [destination, failure] : failures_) failures.push_back(failure);
  return failures;
}

void Notifier::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_for(lock, stop, 250ms, [&] { return has_news_; });
    if (stop.stop_requested()) return;
    has_news_ = false;
    std::erase_if(senders_, [](const auto& entry) { return entry.second.is_done; });
    try {
      if (!is_finished_) start_senders();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no thread could start, and they stay stored.
    }
    is_idle_ = senders_.empty();
    changed_.notify_all();
  }
}

std::vector<store::NotificationRecord> Notifier::waiting() try {
  std::vector<store::NotificationRecord> found;
  owner_.peek([&](store::Store& store) { found = store.next_notifications(); });
  return found;
} catch (const std::exception&) {  // Runs report a bad store.
  return {};
}

void Notifier::start_senders() {
  for (store::NotificationRecord& next : waiting()) {
    // A sender that is not done may have deleted its own already, and then the next may follow it.
    if (next.due > now_ms() || senders_.size() == senders_max || senders_.contains(next.id)) continue;
    Sender& sender = senders_[next.id];
    sender.notification = std::move(next);
    sender.is_done = true;  // In case no thread can start.
    sender.thread = std::jthread([this, &sender](const std::stop_token& stop) { send(sender, stop); });
    sender.is_done = false;
  }
}

void Notifier::send(Sender& sender, const std::stop_token& stop) {
  const store::NotificationRecord& notification = sender.notification;
  std::optional<FailedDelivery> failure;
  try {
    const Send once = [&](const auto& each) { return try_once(owner_, each, own_url_, stop); };
    failure = deliver(owner_, notification, once, now_ms());
  } catch (const std::exception& error) {
    failure = {notification.run_id, notification.destination, summarize(problem_of(error))};
    // Nothing could be stored, so it is still due, and must not be sent over and over.
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, 1min, [] { return false; });
  }
  if (failure && observer_) observer_(*failure);
  const std::scoped_lock lock(mutex_);
  if (failure) {
    failures_[notification.destination] = *failure;
  } else if (const auto earlier = failures_.find(notification.destination);
             earlier != failures_.end() && !earlier->second.is_given_up) {
    failures_.erase(earlier);
  }
  sender.is_done = has_news_ = true;
  changed_.notify_all();
}

}  // namespace rowcall::service
