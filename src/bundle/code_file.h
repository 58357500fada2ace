#pragma once

#include <string>

#include "base/files.h"
#include "base/text.h"

// A notebook, script or SQL file that is run by itself.
namespace rowcall::bundle {

bool is_code_file(const fs::path& file);
// The settings of a job whose one task, `main`, runs the file. Throws Error if that cannot be read.
std::string job_of_code_file(const fs::path& file, const TextMap& parameters);

}  // namespace rowcall::bundle
