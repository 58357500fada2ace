#pragma once

#include <map>
#include <mutex>

#include "sql/plan/plan.h"
#include "sql/syntax/statements.h"

namespace rowcall::warehouse {

// A plan, with the values of its parameters for one run.
struct Planned {
  std::shared_ptr<const sql::Plan> plan;
  std::uint64_t version;  // Of the catalog.
  sql::ParameterValues values;
  bool is_reused = false;
};

// Keeps the syntax trees and plans of scripts that have parameters, so that a loop's body is parsed and bound once.
class PlanCache {
 public:
  using Statements = std::shared_ptr<const std::vector<sql::Statement>>;

  Statements parse(const std::string& text, const sql::Arguments& arguments);
  // Both do nothing for a statement that `parse` has not kept.
  std::optional<Planned> find(const sql::Statement& statement, const sql::SessionState& session,
                              const sql::Arguments& arguments, std::uint64_t version, const Actor& actor);
  void keep(const sql::Statement& statement, const sql::SessionState& session, const Planned& planned,
            const Actor& actor);

 private:
  struct Entry {
    std::shared_ptr<const sql::Plan> plan;
    std::uint64_t version;
    std::string session;
    PrincipalId principal;
    std::uint64_t team_version;
  };

  std::mutex mutex_;
  std::map<std::string, Statements> scripts_;
  std::size_t bytes_ = 0;
  std::map<const sql::Statement*, std::vector<Entry>> plans_;  // The latest first.
};

}  // namespace rowcall::warehouse
