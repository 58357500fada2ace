#pragma once

#include <limits>
#include <memory>
#include <string>

#include <gtest/gtest.h>

#include "base/json_text.h"
#include "base/text.h"
#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

inline constexpr RowLimit no_limit{std::numeric_limits<std::size_t>::max(), std::numeric_limits<std::size_t>::max()};

// The rows as "1,a; 2,b", or the error's code.
inline std::string outcome(Session& session, const Script& script, const std::stop_token& stop = {}) {
  try {
    std::vector<std::string> rows;
    for (const std::string& row : session.execute(script, no_limit, stop).value_or(Table{}).rows) {
      std::vector<std::string> values;
      for (const auto& [name, value] : json_members(row)) values.push_back(json_unquote(value));
      rows.push_back(join(values, ","));
    }
    return join(rows, "; ");
  } catch (const Error& error) {
    return error.problem().code;
  }
}

class WarehouseTest : public testing::Test {
 protected:
  WarehouseTest() { reopen(); }

  void reopen(const std::vector<SystemTable>& provided = {}) {
    session.reset();
    warehouse.reset();
    warehouse = std::make_unique<Warehouse>(folder, provided);
    session = warehouse->connect();
  }

  std::string run(const std::string& text) { return outcome(*session, {text}); }
  void must(const std::string& text) { session->execute({text}, no_limit, {}); }

  Problem problem(const Script& script) {
    try {
      session->execute(script, no_limit, {});
    } catch (const Error& error) {
      return error.problem();
    }
    return {};
  }

  ScratchFolder scratch;
  fs::path folder = scratch.path() / "the warehouse's é [*]";
  std::unique_ptr<Warehouse> warehouse;
  std::unique_ptr<Session> session;
};

}  // namespace rowcall::warehouse
