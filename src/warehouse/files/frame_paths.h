#pragma once

#include "warehouse/files/listing.h"

// The paths of a DataFrame's reader or writer. Python has the user's rights, so they may be local ones.
namespace rowcall::warehouse {

// Throws Error if the path may be a local one and the session is not one of Python.
void check_may_reach(const std::string& path, bool reaches_local_files);

// Throws Error.
Location locate_frame_path(const Locations& locations, const std::string& path,
                           Locations::Use use = Locations::Use::read);

// As Spark lists them: partitions begin below what each path matches, or else below the base path.
std::vector<DataFile> list_frame_files(const Locations& locations, const sql::FileRequest& request,
                                       const FileOptions& options);

}  // namespace rowcall::warehouse
