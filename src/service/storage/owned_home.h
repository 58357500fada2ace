#pragma once

#include <functional>

#include "service/home/home.h"
#include "service/storage/records.h"

namespace rowcall::service {

// The owner's one connection to the run store, which the service's parts share with the live runs.
class OwnedHome {
 public:
  virtual ~OwnedHome() = default;

  virtual const Home& home() const = 0;
  // One synced transaction.
  virtual void write(const std::function<void(store::Store&)>& work) = 0;
  // For a quick look, as every run waits meanwhile.
  virtual void peek(const std::function<void(store::Store&)>& work) = 0;
};

}  // namespace rowcall::service
