#include "service/storage/readers.h"

#include "base/finally.h"
#include "store/store.h"

namespace rowcall::service {

void read_home(const Home& home, const ReadWork& work) {
  // Asked on both sides of the snapshot, so that a run that begins or ends just now does not look interrupted.
  const bool had_owner = home.has_owner();
  store::Store store(fs::exists(home.store_file()) ? home.store_file() : ":memory:");
  store.read_consistently([&] { work({store, had_owner || home.has_owner()}); });
}

Readers::Readers(const Home& home) : file_(home.store_file()) {}

Readers::~Readers() = default;

void Readers::read(const ReadWork& work) {
  peek([&](const Reading& reading) { reading.store.read_consistently([&] { work(reading); }); });
}

void Readers::peek(const ReadWork& work) {
  free_.acquire();
  std::unique_ptr<store::Store> store;
  const Finally giving_back([&] {
    const std::scoped_lock lock(mutex_);
    if (store) idle_.push_back(std::move(store));
    free_.release();
  });
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    store = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!store) store = std::make_unique<store::Store>(file_);
  work({*store});
}

void Readers::check() {
  peek([](const Reading& reading) { reading.store.setting("identity"); });
}

}  // namespace rowcall::service
