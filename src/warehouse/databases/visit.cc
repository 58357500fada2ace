#include "warehouse/databases/visit.h"

namespace rowcall::warehouse {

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
    if (const std::shared_ptr<Cursor> sitter = place.sitter.lock()) sitter->read_all();
  }
  std::shared_ptr<Cursor> cursor = open_on(place.seat);
  place.sitter = cursor;
  return cursor;
}

}  // namespace rowcall::warehouse
