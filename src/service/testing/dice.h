#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace rowcall::service::testing {

// The same rolls from one seed with any standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int odds) { return below(odds) == 0; }
  template <typename Container>
  auto& any_of(Container& container) {
    return *std::next(container.begin(), below(container.size()));
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace rowcall::service::testing
