#include "warehouse/databases/cursor.h"

#include "base/limits.h"
#include "sql/mapped.h"

namespace rowcall::warehouse {

Cursor::Cursor(std::unique_ptr<Link> link, const std::string& query, std::vector<RemoteColumn> columns,
               std::vector<sql::Field> fields, Finish finish)
    : columns_(std::move(columns)),
      fields_(std::move(fields)),
      finish_(std::move(finish)),
      row_(columns_.size()),
      link_(std::move(link)) {
  link_->is_reading = true;
  link_->use([&](Client& client) { client.open(query, columns_); });
}

Cursor::~Cursor() {
  thread_.request_stop();
  const std::scoped_lock lock(mutex_);
  if (is_fetching_) link_->abandon();
}

std::optional<Batch> Cursor::next() {
  constexpr std::size_t batches_alone = 8;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !batches_.empty() || !is_fetching_; });
  if (batches_.empty() && link_) fetch(lock);
  if (failure_) std::rethrow_exception(failure_);
  if (batches_.empty()) return std::nullopt;
  if (fetched_ == batches_alone && link_ && !thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& closing) { read_ahead(closing); });
  auto [batch, bytes] = std::move(batches_.front());
  batches_.pop_front();
  bytes_ -= bytes;
  changed_.notify_all();
  return std::move(batch);
}

void Cursor::read_all() {
  std::unique_lock lock(mutex_);
  while (link_) is_fetching_ ? changed_.wait(lock) : fetch(lock);
}

void Cursor::read_ahead(const std::stop_token& closing) {
  constexpr std::size_t bytes_max = 32 * limits::mebibyte;
  std::unique_lock lock(mutex_);
  const auto may_go_on = [&] { return !link_ || (!is_fetching_ && bytes_ < bytes_max); };
  while (changed_.wait(lock, closing, may_go_on) && link_ && !closing.stop_requested()) fetch(lock);
}

void Cursor::fetch(std::unique_lock<std::mutex>& lock) {
  is_fetching_ = true;
  lock.unlock();
  std::optional<Batch> batch;
  std::exception_ptr failure;
  std::size_t bytes = 0;
  bool& is_reading = link_->is_reading;
  try {
    link_->use([&](Client& client) {
      batch = Batch::of_rows(fields_, sql::mapped(row_, [](const sql::Value& value) { return &value; }), [&] {
        if (is_reading = client.next(row_); !is_reading) return false;
        if (finish_) finish_(row_);
        for (const sql::Value& value : row_)
          bytes += sizeof(std::int64_t) * (1 + value.items.size()) + value.text.size();
        return true;
      });
    });
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  lock.lock();
  bytes += Batch::capacity();  // Even if it has no columns.
  bytes_ += bytes;
  if (batch) batches_.emplace_back(*std::move(batch), bytes);
  failure_ = failure;
  if (failure || !is_reading) link_.reset();
  is_fetching_ = false;
  ++fetched_;
  changed_.notify_all();
}

}  // namespace rowcall::warehouse
