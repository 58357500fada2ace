#include "sql/functions/registry.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/text.h"

namespace rowcall::sql {
namespace {

TEST(Registry, TheManualListsEveryFunction) {
  const std::string manual = read_text_file(SQL_MANUAL);
  const std::size_t start = manual.find("| Group | Functions |");
  const std::vector<std::string> pieces = split(manual.substr(start, manual.find("\n\n", start) - start), '`');
  std::vector<std::string> listed;
  for (std::size_t i = 1; i < pieces.size(); i += 2) listed.push_back(pieces[i]);
  EXPECT_THAT(listed, testing::UnorderedElementsAreArray(function_names()));
}

}  // namespace
}  // namespace rowcall::sql
