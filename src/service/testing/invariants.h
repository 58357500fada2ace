#pragma once

#include <string>

#include "store/store.h"

namespace rowcall::service::testing {

// Not a std::exception, so that the code under test cannot take it for a failure of its own.
struct Violation {
  std::string what;
};

inline void require(bool holds, const char* what) {
  if (!holds) throw Violation{what};
}

// What must hold of a stored run after every commit.
void check_stored_run(store::Store& store, const store::RunRecord& run, const model::Job& job);

// For an ended run whose repairs chose nothing: a success was redone only after work upstream, and always then.
void check_reruns(store::Store& store, const store::RunRecord& run, const model::Job& job);

// Each run and task with its state and message, for a failure's report.
std::string describe_runs(store::Store& store);

}  // namespace rowcall::service::testing
