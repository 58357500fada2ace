#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <gtest/gtest.h>

#include "base/files.h"
#include "base/text.h"
#include "sql/functions/groups.h"

namespace rowcall::sql {
namespace {

std::string function_table() {
  std::string table = "| Group | Functions |\n|---|---|";
  for (const Group& group : function_groups()) {
    std::vector<std::string> names;
    for (const auto list : group.lists) {
      for (const Function& function : list()) std::ranges::copy(split(function.names, ' '), std::back_inserter(names));
    }
    std::erase_if(names, [](const std::string& name) { return name[0] < 'a' || name[0] > 'z'; });
    std::ranges::sort(names);
    table.append("\n| ").append(group.title).append(" | `").append(join(names, "` `")).append("` |");
  }
  return table;
}

TEST(Registry, TheManualListsEveryFunction) {
  std::string manual = read_text_file(SQL_MANUAL);
  const std::size_t start = manual.find("| Group | Functions |");
  ASSERT_NE(start, std::string::npos);
  const std::string listed = manual.substr(start, manual.find("\n\n", start) - start);
  if (std::getenv("ROWCALL_UPDATE_MANUAL") != nullptr)
    std::ofstream(SQL_MANUAL) << manual.replace(start, listed.size(), function_table());
  EXPECT_EQ(listed, function_table()) << "Run this test with ROWCALL_UPDATE_MANUAL=1 to write the list again.";
}

}  // namespace
}  // namespace rowcall::sql
