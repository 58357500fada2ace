#include "warehouse/databases/remotes.h"

#include "warehouse/databases/listing.h"
#include "warehouse/databases/remote_table.h"

namespace rowcall::warehouse {

using Want = sql::RemoteRequest::Want;

const sql::FoundRemote* Remotes::find(const sql::RemoteRequest& request) const {
  const auto found = answers_.find(request);
  if (found == answers_.end()) return nullptr;
  if (const auto* problem = std::get_if<Problem>(&found->second)) throw Error(*problem);
  return &std::get<sql::FoundRemote>(found->second);
}

void Remotes::fetch(const sql::RemoteRequest& request, const sql::Remote& complete) {
  try {
    answers_[request] = answer(request.want, complete);
  } catch (const Error& error) {
    answers_[request] = error.problem();
  }
}

sql::FoundRemote Remotes::answer(Want want, const sql::Remote& remote) {
  const auto [source, format, stand_in] = resolve(remote, surroundings_);
  sql::FoundRemote found{format, stand_in};
  if (!stand_in.empty() || want == Want::address) return found;
  if (want == Want::table) {
    found.table = shared(provided_table(remote.table.empty() ? sql::Path{format} : remote.table,
                                        remote_table(visit_, source, remote, is_read_only_)));
  } else {
    found.listed = list_objects(*visit_->link(source), source, remote.table, want == Want::definitions);
  }
  return found;
}

}  // namespace rowcall::warehouse
