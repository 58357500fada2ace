#include "service/testing/simulation.h"

#include <cstdlib>

#include <gtest/gtest.h>

#include "service/testing/invariants.h"

namespace rowcall::service {
namespace {

std::int64_t setting(const char* name, std::int64_t usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : parse_integer(text).value();
}

// Replay one failure with ROWCALL_TEST_FIRST_SEED=N ROWCALL_TEST_SEEDS=1.
TEST(Simulation, KeepsItsInvariantsUnderFaultsAndThenEnds) {
  const std::int64_t first = setting("ROWCALL_TEST_FIRST_SEED", 0);
  for (std::int64_t seed = first; seed < first + setting("ROWCALL_TEST_SEEDS", 1000); ++seed) {
    try {
      testing::Simulation simulation(seed);
      simulation.run_with_faults(60);
      simulation.heal_and_drain();
    } catch (const testing::Violation& violation) {
      FAIL() << "seed " << seed << ": " << violation.what;
    } catch (const std::exception& failure) {
      FAIL() << "seed " << seed << " threw: " << failure.what();
    }
  }
}

}  // namespace
}  // namespace rowcall::service
