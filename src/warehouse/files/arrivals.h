#pragma once

#include <functional>
#include <map>
#include <stop_token>

#include "sql/file_request.h"
#include "warehouse/files/listing.h"

// Which of the listed files a statement takes.
namespace rowcall::warehouse {

struct KnownFiles {
  std::map<std::string, sql::FoundFiles::File> loaded;  // By path. The size is negative if it was not recorded.
  std::function<bool(const fs::path&)> is_own;  // Whether the attempt's code wrote it, and so knows that it is whole.
};

// Leaves out those that are loaded or still being written, and tells `found` of all. Throws Error.
void keep_new_and_complete(std::vector<DataFile>& files, const sql::FileRequest& request, const KnownFiles& known,
                           sql::FoundFiles& found, const std::stop_token& stop);

}  // namespace rowcall::warehouse
