#pragma once

#include "base/confined_folder.h"
#include "base/error.h"

// Outside the home, a path that means scratch space to a job from Databricks may mean something precious.
namespace rowcall::warehouse {

// As Spark, Databricks and Rowcall name what they write.
bool is_made_by_a_write(const fs::path& name);
// Any other file or link at or below the path, relative to the root.
std::optional<fs::path> first_foreign_file(const fs::path& root, const fs::path& path);

Error refusal_to_delete(const std::string& overwritten, const std::string& what);
// Throws that if the path holds any other file.
void check_may_delete(const ConfinedFolder& folder, const fs::path& path);

}  // namespace rowcall::warehouse
