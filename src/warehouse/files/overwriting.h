#pragma once

#include "base/confined_folder.h"
#include "base/error.h"

// Outside the home, a path that means scratch space to a job from Databricks may mean something precious.
namespace rowcall::warehouse {

// As Spark, Databricks and Rowcall name what they write.
bool is_made_by_a_write(const fs::path& name);

Error refusal_to_delete(const std::string& overwritten, const std::string& what);
// Throws that if the path is outside the home's volumes and holds any other file.
void check_may_delete(const ConfinedFolder& folder, const fs::path& path, const fs::path& volumes_folder);

}  // namespace rowcall::warehouse
