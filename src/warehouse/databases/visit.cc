#include "warehouse/databases/visit.h"

#include "sql/mapped.h"

namespace rowcall::warehouse {

Cursor::Cursor(std::unique_ptr<Link> link, const std::string& query, std::vector<RemoteColumn> columns,
               std::vector<sql::Field> fields, Finish finish)
    : columns_(std::move(columns)),
      fields_(std::move(fields)),
      finish_(std::move(finish)),
      link_(std::move(link)),
      row_(columns_.size()) {
  link_->is_reading = true;
  link_->use([&](Client& client) { client.open(query, columns_); });
}

std::optional<Batch> Cursor::next() {
  const std::scoped_lock lock(mutex_);
  if (ahead_.empty()) return fetch();
  Batch batch = std::move(ahead_.front());
  ahead_.pop_front();
  return batch;
}

void Cursor::read_ahead() {
  const std::scoped_lock lock(mutex_);
  while (std::optional<Batch> batch = fetch()) ahead_.push_back(*std::move(batch));
}

std::optional<Batch> Cursor::fetch() try {
  if (failure_) std::rethrow_exception(failure_);
  std::optional<Batch> batch;
  if (!link_) return batch;
  const auto values = sql::mapped(row_, [](const sql::Value& value) { return &value; });
  link_->use([&](Client& client) {
    batch = Batch::of_rows(fields_, values, [&] {
      link_->is_reading = link_->is_reading && client.next(row_);
      if (link_->is_reading && finish_) finish_(row_);
      return link_->is_reading;
    });
  });
  if (!link_->is_reading) link_.reset();
  return batch;
} catch (const std::exception&) {
  failure_ = std::current_exception();
  link_.reset();
  throw;
}

std::unique_ptr<Link> Visit::link(const Source& source) {
  leave_seats();
  return std::make_unique<Link>(pools_, pools_.wait_for_seat(source, stop_), source, stop_);
}

void Visit::expect(const Source& source) {
  const std::scoped_lock lock(mutex_);
  places_.try_emplace(source.server(), source);
}

void Visit::take_seats() {
  const std::scoped_lock lock(mutex_);
  for (auto& [server, place] : places_) {
    if (!place.seat) place.seat = pools_.wait_for_seat(place.source, stop_);
  }
}

void Visit::leave_seats() {
  const std::scoped_lock lock(mutex_);
  for (auto& [server, place] : places_) place.seat = nullptr;
}

std::shared_ptr<Cursor> Visit::open(const Source& source, bool may_give_up, const Open& open_cursor) {
  std::unique_lock lock(mutex_);
  Place& place = places_.at(source.server());
  const auto open_on = [&](Pools::Seat seat) {
    return open_cursor(std::make_unique<Link>(pools_, std::move(seat), source, stop_));
  };
  if (place.seat.use_count() > 1) {
    if (Pools::Seat spare = pools_.spare_seat(source)) {
      lock.unlock();
      return open_on(std::move(spare));
    }
    if (may_give_up) return nullptr;
    if (const std::shared_ptr<Cursor> sitter = place.sitter.lock()) sitter->read_ahead();
  }
  std::shared_ptr<Cursor> cursor = open_on(place.seat);
  place.sitter = cursor;
  return cursor;
}

}  // namespace rowcall::warehouse
