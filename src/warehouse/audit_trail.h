#pragma once

#include "base/finally.h"
#include "warehouse/storage.h"

namespace rowcall::warehouse {

// What a session has for the audit log: grants, denials, and in a team the writes that are part of no run.
class AuditTrail {
 public:
  AuditTrail(const Storage& storage, const SessionOptions& options) : storage_(storage), options_(options) {}

  // The entries are stored afterwards, when no lock is held.
  auto during(const auto& work) {
    const Finally storing([&] { storage_.audit(std::exchange(entries_, {})); });
    try {
      return work();
    } catch (const Error& error) {
      note_failure(error.problem());
      throw;
    }
  }

  void note_commit(const sql::Plan& plan);

 private:
  void note_failure(const Problem& problem);
  std::string place() const;

  const Storage& storage_;
  const SessionOptions& options_;
  std::vector<AuditEntry> entries_;
};

}  // namespace rowcall::warehouse
