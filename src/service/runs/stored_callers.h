#pragma once

#include <memory>

#include "base/cipher.h"
#include "store/store.h"
#include "tasks/attempt.h"

// A run keeps the folder and the variables of the command that started it, whoever resumes it. Any variable may be a
// secret, so all are sealed.
namespace rowcall::service {

std::string seal_caller(const tasks::Caller& caller, Cipher& cipher);
// Null if the run has none stored. Throws Error if it cannot be read.
std::shared_ptr<const tasks::Caller> stored_caller(store::Store& store, store::Id run_id, Cipher& cipher);

}  // namespace rowcall::service
