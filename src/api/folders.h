#pragma once

#include <string>
#include <vector>

#include "api/routes.h"
#include "bundle/workspace.h"

// The workspace as the caller may see and change it. Only folders have permissions: a file or notebook has its
// folder's.
namespace rowcall::api {

bundle::Workspace workspace_of(const Call& call);
// The one spelling of a request's path, which begins with /Workspace.
fs::path full_path(const std::string& path);
// Of a full path.
std::int64_t object_id(const std::string& path);
// Gives its full path. Throws Refusal if there is none.
fs::path folder_with_id(const Call& call, std::int64_t id);

// These throw UsageError PERMISSION_DENIED.
void require_on_object(const Call& call, const std::string& path, service::Permission needed);
void require_to_write(const Call& call, const std::string& path);
void require_to_make(const Call& call, const std::string& folder);
// A folder is also seen if it lies on the way to what may be viewed.
void require_to_see(const Call& call, const std::string& path);

// Of a notebook with this text.
std::string version_of(std::string_view text);
// Throws Refusal if the request names a version, and that is another.
void check_version(const Input& input, std::string_view text);

// As Workspace::get and list. One who is no administrator has a home folder even before it is made.
bundle::WorkspaceObject visible_object(const Call& call, const std::string& path);
std::vector<bundle::WorkspaceObject> visible_contents(const Call& call, const std::string& path);

}  // namespace rowcall::api
