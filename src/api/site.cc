#include "api/site.h"

#include "base/finally.h"
#include "bundle/facts.h"

namespace rowcall::api {

Site::Site(service::Service& service, Settings settings, service::Service::Caller caller)
    : service(service),
      settings(std::move(settings)),
      caller(std::move(caller)),
      user_name(bundle::user_short_name()),
      statements(service) {}

void Site::read(const std::function<void(store::Store&)>& work) {
  peek([&](store::Store& store) { store.read_consistently([&] { work(store); }); });
}

void Site::peek(const std::function<void(store::Store&)>& work) {
  free_readers_.acquire();
  std::unique_ptr<store::Store> store;
  const Finally giving_back([&] {
    const std::scoped_lock lock(readers_mutex_);
    if (store) readers_.push_back(std::move(store));
    free_readers_.release();
  });
  if (const std::scoped_lock lock(readers_mutex_); !readers_.empty()) {
    store = std::move(readers_.back());
    readers_.pop_back();
  }
  if (!store) store = std::make_unique<store::Store>(service.home().store_file());
  work(*store);
}

}  // namespace rowcall::api
