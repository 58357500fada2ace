#pragma once

#include <string_view>

#include "tasks/attempt.h"

// A refusal is an error that Databricks would not give. Trying again cannot help it, and catching it must not hide it.
namespace rowcall::tasks {

class Context;

bool is_refusal(std::string_view code);

// Takes note of one that did not end the attempt, unless code that probes for serverless compute expects it. The same
// goes for a failure of our own, such as INTERNAL_ERROR, though that may be retried.
void note_refusal(const Attempt& attempt, Outcome& outcome, Problem refusal);
// Fails an attempt that has ended, if it has such a note. True if that changed its error.
bool fail_for_caught_refusal(Outcome& outcome);

// For what the code uses that only classic compute has. Throws Error if the run is strict.
void note_not_on_serverless(const std::string& what, Context& context);

}  // namespace rowcall::tasks
